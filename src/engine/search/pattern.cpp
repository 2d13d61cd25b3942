#include "search/pattern.hpp"

#include <re2/re2.h>

#include <charconv>
#include <map>

#include "core/bytes.hpp"

namespace ordeal {
namespace {

struct PatternNode {
  std::vector<std::string> letters;                // one of these, or
  std::vector<std::vector<PatternNode>> branches;  // one of these sequences
  size_t least = 1;
  std::optional<size_t> most = 1;
};

std::vector<std::string> letters_of(std::string_view text) {
  std::vector<std::string> letters;
  for (const char letter : text) letters.emplace_back(1, letter);
  return letters;
}

constexpr std::string_view pattern_digits = "0123456789";
constexpr std::string_view pattern_word = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_";
constexpr std::string_view pattern_marks = " -+:,@!#%&=";

// `\Qa.b\E` as `a\.b`.
std::string without_quoted_runs(std::string_view pattern) {
  std::string plain;
  bool quoted = false;
  while (!pattern.empty()) {
    if (pattern.starts_with(quoted ? "\\E" : "\\Q")) {
      quoted = !quoted;
      pattern.remove_prefix(2);
      continue;
    }
    if (quoted && std::ispunct(static_cast<unsigned char>(pattern[0])) != 0) plain += '\\';
    const std::string_view piece = pattern.substr(0, !quoted && pattern[0] == '\\' ? 2 : 1);
    plain += piece;
    pattern.remove_prefix(piece.size());
  }
  return plain;
}

// RE2 has accepted the pattern already, so this only needs to follow it.
class PatternParser {
 public:
  explicit PatternParser(std::string_view text) : rest_(text) {}

  PatternNode read_alternatives() {
    PatternNode node;
    node.branches.emplace_back();
    while (!rest_.empty() && !take(")")) {
      if (take("|")) {
        node.branches.emplace_back();
      } else {
        node.branches.back().push_back(read_atom());
        read_repeat(node.branches.back().back());
      }
    }
    return node;
  }

 private:
  bool take(std::string_view text) {
    if (!rest_.starts_with(text)) return false;
    rest_.remove_prefix(text.size());
    return true;
  }
  std::string take_letter() {
    const std::string letter(first_characters(rest_, 1));
    rest_.remove_prefix(letter.size());
    return letter;
  }
  void skip_past(std::string_view stops) {
    rest_.remove_prefix(std::min(rest_.find_first_of(stops), rest_.size() - 1) + 1);
  }

  PatternNode read_atom() {
    if (take("(")) {
      if (rest_.starts_with('?')) {
        const bool only_flags = rest_[rest_.find_first_of(":>)")] == ')';
        skip_past(":>)");
        if (only_flags) return {.letters = {""}};
      }
      return read_alternatives();
    }
    if (take("[")) return {.letters = read_class()};
    if (take("^") || take("$")) return {.letters = {""}};
    if (take(".")) return {.letters = letters_of(std::string(pattern_word) + std::string(pattern_marks))};
    return {.letters = take("\\") ? read_escape() : std::vector{take_letter()}};
  }

  std::vector<std::string> read_escape() {
    const std::string letter = take_letter();
    if (letter == "p" || letter == "P") {
      const bool is_number = rest_.starts_with("N") || rest_.starts_with("{N");
      rest_.starts_with('{') ? skip_past("}") : rest_.remove_prefix(1);
      return letters_of(is_number ? pattern_digits : pattern_word.substr(0, 52));
    }
    if (letter == "x") {
      const bool braced = take("{");
      uint32_t code = 0;
      const char* end = std::from_chars(rest_.begin(), braced ? rest_.end() : rest_.begin() + 2, code, 16).ptr;
      rest_.remove_prefix(static_cast<size_t>(end - rest_.begin()) + (braced ? 1 : 0));
      std::string text;
      append_utf8(text, code);
      return {text};
    }
    static const std::map<std::string, std::string_view> classes{{"d", pattern_digits},
                                                                 {"w", pattern_word},
                                                                 {"S", pattern_word},
                                                                 {"D", pattern_word.substr(0, 52)},
                                                                 {"W", pattern_marks},
                                                                 {"s", " "},
                                                                 {"n", "\n"},
                                                                 {"r", "\r"},
                                                                 {"t", "\t"}};
    if (const auto found = classes.find(letter); found != classes.end()) return letters_of(found->second);
    return {std::string_view("AzbB").find(letter) != std::string_view::npos ? "" : letter};
  }

  std::vector<std::string> read_class() {
    const bool negated = take("^");
    std::vector<std::string> letters;
    do {
      if (rest_.find(":]", 2) != std::string_view::npos && take("[:")) {
        const auto named = letters_of(rest_.find("digit") <= 1     ? pattern_digits
                                      : rest_.starts_with("upper") ? "ABCXYZ"
                                                                   : "abcxyz");
        letters.insert(letters.end(), named.begin(), named.end());
        skip_past("]");
        continue;
      }
      const auto first = take("\\") ? read_escape() : std::vector{take_letter()};
      letters.insert(letters.end(), first.begin(), first.end());
      if (first.size() > 1 || first[0].empty() || rest_.starts_with("-]") || !take("-")) continue;
      const std::string last = take("\\") ? read_escape().front() : take_letter();
      const int end = last.size() == 1 ? static_cast<unsigned char>(last[0]) : '~';
      for (int code = first[0][0] + 1; first[0].size() == 1 && code < end; ++code)
        letters.emplace_back(1, static_cast<char>(code));
      letters.push_back(last);
    } while (!rest_.empty() && !take("]"));
    if (!negated) return letters;
    auto others = letters_of(std::string(pattern_word) + std::string(pattern_marks));
    std::erase_if(others, [&](const std::string& letter) { return std::ranges::count(letters, letter) > 0; });
    return others.empty() ? std::vector<std::string>{"é"} : others;
  }

  size_t read_count() {
    size_t count = 0;
    rest_.remove_prefix(static_cast<size_t>(std::from_chars(rest_.begin(), rest_.end(), count).ptr - rest_.begin()));
    return count;
  }

  void read_repeat(PatternNode& node) {
    // Any other brace stands for itself.
    static const RE2 counted(R"(^\{(0|[1-9]\d{0,3})(,(0|[1-9]\d{0,3})?)?\})");
    if (rest_.starts_with('*') || rest_.starts_with('+') || rest_.starts_with('?')) {
      node.least = rest_.starts_with('+') ? 1 : 0;
      if (take_letter() != "?") node.most.reset();
    } else if (rest_.starts_with('{') && RE2::PartialMatch({rest_.data(), rest_.size()}, counted)) {
      take("{");
      node.most = node.least = read_count();
      if (take(","))
        node.most = rest_.starts_with('}') ? std::nullopt : std::optional(std::max(read_count(), node.least));
      take("}");
    } else {
      return;
    }
    take("?");
  }

  std::string_view rest_;
};

// Steps are counted as well as letters, since repeats of nothing multiply too.
void write_pattern(const PatternNode& node, Dice* dice, size_t longest_repeat, std::string& text, size_t& steps_left) {
  constexpr size_t longest_text = 1'000'000;
  const auto choose = [&](size_t count) { return dice != nullptr ? dice->below(count) : 0; };
  const size_t spare = node.most.value_or(node.least + longest_repeat) - node.least;
  size_t count = node.least + choose(std::min(spare, longest_repeat) + 1);
  if (dice != nullptr && spare > longest_repeat && dice->chance(0.1)) count = node.least + spare;
  for (; count > 0 && text.size() < longest_text && steps_left > 0; --count) {
    --steps_left;
    if (node.branches.empty()) {
      // The first few most of the time, so that two draws are often the same key.
      const bool common = dice != nullptr && dice->chance(0.5);
      text += node.letters[choose(common ? std::min<size_t>(3, node.letters.size()) : node.letters.size())];
      continue;
    }
    for (const PatternNode& part : node.branches[choose(node.branches.size())])
      write_pattern(part, dice, longest_repeat, text, steps_left);
  }
}

}  // namespace

std::string text_for_pattern(std::string_view pattern, Dice* dice, size_t longest_repeat) {
  std::string text;
  size_t steps_left = 4'000'000;
  write_pattern(PatternParser(without_quoted_runs(pattern)).read_alternatives(), dice, longest_repeat, text,
                steps_left);
  return text;
}

}  // namespace ordeal
