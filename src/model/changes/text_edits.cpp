#include "changes/text_edits.hpp"

#include <algorithm>
#include <cctype>
#include <vector>

#include "core/bytes.hpp"

namespace ordeal {
namespace {

using Tokens = std::vector<std::string_view>;

// Past this, all between the first difference and the last is one edit.
constexpr size_t most_pairs_of_tokens = 4'000'000;

bool is_word_byte(unsigned char byte) { return byte >= 0x80 || std::isalnum(byte) != 0; }

bool is_inside_word(std::string_view text, size_t at) {
  return at > 0 && at < text.size() && is_word_byte(text[at - 1]) && is_word_byte(text[at]);
}

// Words, CRLF, and every other character by itself.
Tokens tokens_of(std::string_view text) {
  Tokens tokens;
  for (; !text.empty(); text.remove_prefix(tokens.back().size())) {
    size_t length = text.starts_with("\r\n") ? 2 : 1;
    while (is_inside_word(text, length)) ++length;
    tokens.push_back(text.substr(0, length));
  }
  return tokens;
}

// "1000" for "1,000" is a comma less, in any number.
void add_edit(TextEdits& edits, std::string_view from, std::string_view to) {
  if (from == to) return;
  const auto only = [](std::string_view text, bool words) {
    std::string kept(text);
    std::erase_if(kept, [&](char byte) { return is_word_byte(byte) != words; });
    return kept;
  };
  const std::string marks_of_old = only(from, false);
  const std::string marks_of_new = only(to, false);
  if (only(from, true) != only(to, true) || only(from, true).empty() ||
      (!marks_of_old.empty() && !marks_of_new.empty())) {
    edits.insert({std::string(from), std::string(to)});
    return;
  }
  for (const char mark : marks_of_old) edits.insert({{mark}, ""});
  for (const char mark : marks_of_new) edits.insert({"", {mark}});
}

// Whether `piece` stands at that place, and is not a mere part of a word there.
bool stands_at(std::string_view text, size_t at, std::string_view piece) {
  return piece.empty() ||
         (text.substr(at).starts_with(piece) && !is_inside_word(text, at) && !is_inside_word(text, at + piece.size()));
}

}  // namespace

TextEdits edits_between(std::string_view old_text, std::string_view new_text) {
  std::string with_lf(old_text);
  replace_all(with_lf, "\r\n", "\n");
  if (with_lf == new_text) return {{"\r\n", "\n"}};

  Tokens mine = tokens_of(old_text);
  Tokens theirs = tokens_of(new_text);
  const size_t tokens_of_old = mine.size();
  for (; !mine.empty() && !theirs.empty() && mine.back() == theirs.back(); theirs.pop_back()) mine.pop_back();
  const auto [old_rest, new_rest] = std::ranges::mismatch(mine, theirs);
  mine.erase(mine.begin(), old_rest);
  theirs.erase(theirs.begin(), new_rest);

  // How many tokens the rests from each pair of places on have in common, at most.
  const bool is_small = mine.size() * theirs.size() <= most_pairs_of_tokens;
  std::vector common(is_small ? mine.size() + 1 : 0, std::vector<uint16_t>(theirs.size() + 1));
  for (size_t row = mine.size(); is_small && row-- > 0;) {
    for (size_t column = theirs.size(); column-- > 0;) {
      common[row][column] = mine[row] == theirs[column] ? static_cast<uint16_t>(common[row + 1][column + 1] + 1)
                                                        : std::max(common[row + 1][column], common[row][column + 1]);
    }
  }
  TextEdits edits;
  TextEdit open;
  bool has_common_part = mine.size() < tokens_of_old;
  for (size_t row = 0, column = 0; row < mine.size() || column < theirs.size();) {
    const bool both_go_on = is_small && row < mine.size() && column < theirs.size();
    if (both_go_on && mine[row] == theirs[column]) {
      add_edit(edits, open.from, open.to);
      open = {};
      has_common_part = true;
      ++row;
      ++column;
    } else if (both_go_on ? common[row + 1][column] >= common[row][column + 1] : row < mine.size()) {
      open.from += mine[row++];
    } else {
      open.to += theirs[column++];
    }
  }
  add_edit(edits, open.from, open.to);
  return has_common_part || !edits.contains(open) ? edits : TextEdits();
}

bool edits_explain(const TextEdits& edits, std::string_view old_text, std::string_view new_text) {
  // Pairs of places up to which the texts are explained. The set is in order, so each is taken once.
  std::set<std::pair<size_t, size_t>> reached{{0, 0}};
  while (!reached.empty()) {
    const auto [mine, theirs] = reached.extract(reached.begin()).value();
    if (mine == old_text.size() && theirs == new_text.size()) return true;
    if (mine < old_text.size() && theirs < new_text.size() && old_text[mine] == new_text[theirs])
      reached.emplace(mine + 1, theirs + 1);
    for (const TextEdit& edit : edits) {
      if (stands_at(old_text, mine, edit.from) && stands_at(new_text, theirs, edit.to))
        reached.emplace(mine + edit.from.size(), theirs + edit.to.size());
    }
  }
  return false;
}

}  // namespace ordeal
