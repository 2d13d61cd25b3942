// A text with random parts is compared part by part, so that a token in it excuses no other word.
//
// Both texts are cut into words and gaps, at letters that no token holds. A word that differs is cut further at its
// slashes and dashes only if that leaves a piece which both share, as in /orders/7f3a: Base64 has such letters too.

#include "compare/text_parts.hpp"

#include <fmt/format.h>
#include <re2/re2.h>

#include <map>

#include "compare/times.hpp"
#include "core/bytes.hpp"
#include "core/json_text.hpp"

namespace ordeal {
namespace {

// A word this long is no word of a language.
constexpr size_t shortest_long_word = 16;

struct Piece {
  enum class Kind { gap, word, time, jwt };
  Kind kind = Kind::gap;
  PerSide<std::string_view> texts;
};
using Pieces = std::vector<Piece>;

bool is_word_letter(unsigned char letter) {
  return std::isalnum(letter) != 0 || letter >= 0x80 ||
         std::string_view("_-+/%").find(static_cast<char>(letter)) != std::string_view::npos;
}

size_t length_of_match(std::string_view text, const RE2& regex) {
  re2::StringPiece rest(text.data(), text.size());
  return RE2::Consume(&rest, regex) ? text.size() - rest.size() : 0;
}

void cut_words(std::string_view text, Pieces& pieces) {
  static const RE2 jwt(R"(eyJ[\w-]*\.eyJ[\w-]*\.[\w-]*)", RE2::Latin1);
  static const RE2 fraction(R"(-?\d+\.\d)", RE2::Latin1);
  const auto end_of_run = [&](size_t from, bool of_word) {
    while (from < text.size() && is_word_letter(text[from]) == of_word) ++from;
    return from;
  };
  while (!text.empty()) {
    Piece::Kind kind = is_word_letter(text.front()) ? Piece::Kind::word : Piece::Kind::gap;
    size_t length = end_of_run(0, kind == Piece::Kind::word);
    if (kind == Piece::Kind::word && text.substr(length).starts_with('.')) {
      if (const size_t whole = length_of_match(text, jwt)) {
        kind = Piece::Kind::jwt;
        length = whole;
      } else if (length_of_match(text, fraction) > 0) {
        length = end_of_run(length + 1, true);
      }
    }
    // The padding of Base64, as opposed to the sign in name=value.
    const size_t padded = std::min(text.find_first_not_of('=', length), text.size());
    if (kind == Piece::Kind::word && length >= shortest_long_word / 2 && end_of_run(padded, true) == padded)
      length = padded;
    pieces.push_back({kind, {text.substr(0, length), {}}});
    text.remove_prefix(length);
  }
}

Pieces cut_text(std::string_view text) {
  Pieces pieces;
  for (auto time = find_time(text); !time.empty(); time = find_time(text)) {
    cut_words({text.begin(), time.begin()}, pieces);
    pieces.push_back({Piece::Kind::time, {time, {}}});
    text = {time.end(), text.end()};
  }
  cut_words(text, pieces);
  return pieces;
}

// Empty unless both have as many pieces between those letters, and share some.
Pieces cut_at(PerSide<std::string_view> words, std::string_view letters) {
  Pieces pieces;
  size_t shared = 0;
  while (true) {
    const PerSide<size_t> ends{words.old_side.find_first_of(letters), words.new_side.find_first_of(letters)};
    const PerSide<std::string_view> heads{words.old_side.substr(0, ends.old_side),
                                          words.new_side.substr(0, ends.new_side)};
    if (!heads.old_side.empty() || !heads.new_side.empty()) pieces.push_back({Piece::Kind::word, heads});
    if (heads.old_side == heads.new_side) shared += heads.old_side.size() + (pieces.empty() ? 1 : 0);
    const bool is_over = ends.old_side == std::string_view::npos;
    if (is_over != (ends.new_side == std::string_view::npos)) return {};
    if (is_over) return shared >= 2 ? pieces : Pieces();
    const PerSide<std::string_view> gaps{words.old_side.substr(ends.old_side, 1),
                                         words.new_side.substr(ends.new_side, 1)};
    if (gaps.old_side != gaps.new_side) return {};
    pieces.push_back({Piece::Kind::gap, gaps});
    for (const Role role : both_roles) words[role].remove_prefix(ends[role] + 1);
  }
}

// As in 12ms.
Pieces cut_off_unit(const PerSide<std::string_view>& words) {
  static const RE2 measure(R"((-?[\d.]+)(?:[nuµm]?s|m|h|[kKMG]i?B|%))");
  PerSide<re2::StringPiece> numbers;
  Pieces pieces{{Piece::Kind::word}, {Piece::Kind::gap}};
  for (const Role role : both_roles) {
    if (!RE2::FullMatch({words[role].data(), words[role].size()}, measure, &numbers[role])) return {};
    pieces[0].texts[role] = words[role].substr(0, numbers[role].size());
    pieces[1].texts[role] = words[role].substr(numbers[role].size());
  }
  return pieces[1].texts.old_side == pieces[1].texts.new_side ? pieces : Pieces();
}

void add_finely_cut(const Piece& piece, Pieces& all) {
  // Which of its groups two UUIDs share is chance.
  static const RE2 uuid(R"([[:xdigit:]]{8}(-[[:xdigit:]]{4}){3}-[[:xdigit:]]{12})");
  const auto& [old_word, new_word] = piece.texts;
  Pieces finer;
  if (piece.kind == Piece::Kind::word && old_word != new_word &&
      !RE2::FullMatch({old_word.data(), old_word.size()}, uuid)) {
    finer = cut_at(piece.texts, "/");
    if (finer.empty()) finer = cut_at(piece.texts, "-_");
    if (finer.empty()) finer = cut_off_unit(piece.texts);
  }
  if (finer.empty()) all.push_back(piece);
  for (const Piece& one : finer) add_finely_cut(one, all);
}

Json decode_jwt_section(std::string_view section) {
  std::string encoded(section);
  std::ranges::replace(encoded, '-', '+');
  std::ranges::replace(encoded, '_', '/');
  encoded.append((4 - encoded.size() % 4) % 4, '=');
  return parse_json(json_to_bytes(object_of("$base64", encoded))).value_or(Json(section));
}

void add_differing_claims(const std::string& name, const PerSide<Json>& values, std::vector<TextPart>& parts) {
  const auto& [mine, theirs] = values;
  if (same_value(mine, theirs)) return;
  const bool has_same_keys = mine.is_object() && theirs.is_object() && mine.size() == theirs.size() &&
                             std::ranges::all_of(mine.get_ref<const Json::object_t&>(),
                                                 [&](const auto& claim) { return theirs.contains(claim.first); });
  if (!has_same_keys) return parts.push_back({name, values});
  for (const auto& [key, value] : mine.items())
    add_differing_claims(fmt::format("{} {}", name, key), {value, theirs.at(key)}, parts);
}

void add_parts_of_jwt(PerSide<std::string_view> tokens, std::vector<TextPart>& parts) {
  for (const char* name : {"JWT header", "JWT claim"}) {
    PerSide<Json> sections;
    for (const Role role : both_roles) {
      const size_t end = tokens[role].find('.');
      sections[role] = decode_jwt_section(tokens[role].substr(0, end));
      tokens[role].remove_prefix(end + 1);
    }
    add_differing_claims(name, sections, parts);
  }
  if (tokens.old_side != tokens.new_side)
    parts.push_back({"JWT signature", {Json(tokens.old_side), Json(tokens.new_side)}});
}

bool may_be_noise(const Piece& piece) {
  const std::string_view text = piece.texts.old_side;
  return piece.kind != Piece::Kind::gap &&
         (text.size() >= shortest_long_word || text.find_first_of("0123456789") != std::string_view::npos);
}

// Gives each word a name from the two before it, and numbers the words that would share one.
class PartNames {
 public:
  explicit PartNames(const std::function<bool(const std::string&)>& is_supplied) : is_supplied_(is_supplied) {}

  std::string next(const Piece& piece) {
    constexpr size_t pieces_in_name = 4;
    constexpr size_t longest_gap = 8;
    std::string name;
    for (const std::string& earlier : before_) name += earlier;
    const std::string text(piece.texts.old_side);
    if (piece.kind == Piece::Kind::gap) {
      before_.push_back(text.substr(0, longest_gap));
    } else {
      before_.push_back(text != piece.texts.new_side || may_be_noise(piece) || is_supplied_(text) ? "*" : text);
      const size_t turn = text.size() < shortest_long_word ? ++turns_[name] : 1;
      if (turn > 1) name += fmt::format(" #{}", turn);
    }
    if (before_.size() > pieces_in_name) before_.erase(before_.begin());
    return piece.kind == Piece::Kind::time ? "<time>" : name;
  }

 private:
  const std::function<bool(const std::string&)>& is_supplied_;
  std::vector<std::string> before_{"^"};
  std::map<std::string, size_t> turns_;
};

}  // namespace

std::optional<std::vector<TextPart>> differing_parts(const PerSide<std::string_view>& texts,
                                                     const std::function<bool(const std::string&)>& is_supplied) {
  const Pieces old_pieces = cut_text(texts.old_side);
  const Pieces new_pieces = cut_text(texts.new_side);
  if (old_pieces.size() != new_pieces.size()) return std::nullopt;
  Pieces pieces;
  for (size_t at = 0; at < old_pieces.size(); ++at) {
    const Piece piece{old_pieces[at].kind, {old_pieces[at].texts.old_side, new_pieces[at].texts.old_side}};
    if (piece.kind != new_pieces[at].kind) return std::nullopt;
    if (piece.kind == Piece::Kind::gap && piece.texts.old_side != piece.texts.new_side) return std::nullopt;
    add_finely_cut(piece, pieces);
  }
  std::vector<TextPart> parts;
  PartNames names(is_supplied);
  for (const Piece& piece : pieces) {
    const std::string name = names.next(piece);
    const auto& [mine, theirs] = piece.texts;
    if (piece.kind == Piece::Kind::jwt) {
      add_parts_of_jwt(piece.texts, parts);
    } else if (mine != theirs) {
      parts.push_back({pieces.size() == 1 ? "" : name, {Json(mine), Json(theirs)}});
    }
  }
  return parts;
}

std::string replace_noisy_words(std::string_view text, const std::function<std::string(const std::string&)>& replace) {
  std::string replaced;
  for (const Piece& piece : cut_text(text)) {
    const std::string word(piece.texts.old_side);
    replaced += may_be_noise(piece) ? replace(word) : word;
  }
  return replaced;
}

}  // namespace ordeal
