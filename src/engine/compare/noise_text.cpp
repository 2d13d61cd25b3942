#include "compare/noise_text.hpp"

#include <fmt/format.h>
#include <re2/re2.h>

#include <cmath>

#include "compare/aliases.hpp"
#include "core/bytes.hpp"

namespace ordeal {
namespace {

std::vector<std::string> matches_of(const RE2& regex, const std::string& text) {
  std::vector<std::string> found;
  re2::StringPiece rest(text);
  for (std::string match; RE2::FindAndConsume(&rest, regex, &match);) found.push_back(match);
  return found;
}

std::string quote_for_regex(const std::string& text) {
  std::string quoted;
  for (const char letter : text) {
    if (std::string_view(R"(\.+*?()|[]{}^$)").find(letter) != std::string_view::npos) quoted += '\\';
    quoted += letter;
  }
  return quoted;
}

}  // namespace

Json replacement_for_time(const std::string& first, const std::string& second) {
  // Each names one format, so that a change of format is still a mismatch.
  for (const char* pattern :
       {R"(\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d(?:[.,]\d+)?)", R"(\d{4}[-/]\d\d[-/]\d\d \d\d:\d\d:\d\d(?:[.,]\d+)?)",
        R"([A-Z][a-z]{2}, \d\d[ -][A-Z][a-z]{2}[ -]\d{4} \d\d:\d\d:\d\d)", R"(\b\d\d:\d\d:\d\d(?:\.\d+)?)"}) {
    const RE2 regex(std::string("(") + pattern + ")");
    const auto mine = matches_of(regex, first);
    const auto theirs = matches_of(regex, second);
    // With one time that agrees and one that does not, the rule would hide the first as well.
    if (!mine.empty() && std::ranges::equal(mine, theirs, std::not_equal_to())) return Json::array({pattern, "<time>"});
  }
  return {};
}

Json replacement_for_token(const std::string& first, const std::string& second,
                           const std::function<bool(const std::string&)>& made_up) {
  constexpr size_t most_varying_words = 4;
  // Narrow words first, so that /orders/7f3a keeps its /orders/; then words that can hold Base64.
  for (const std::string letters : {R"(\w.\-)", R"(\w.\-+/%)"}) {
    const RE2 piece(fmt::format("([{0}]+|[^{0}]+)", letters));
    const RE2 word("[" + letters + "]+");
    const auto mine = matches_of(piece, first);
    const auto theirs = matches_of(piece, second);
    if (mine.size() != theirs.size() || mine.size() < 3) continue;
    std::vector<size_t> varying;
    for (size_t at = 0; at < mine.size(); ++at) {
      if (mine[at] != theirs[at]) varying.push_back(at);
    }
    const bool only_words_vary = std::ranges::all_of(varying, [&](size_t at) {
      return RE2::FullMatch(mine[at], word) && RE2::FullMatch(theirs[at], word) && made_up(mine[at]) &&
             made_up(theirs[at]);
    });
    if (!only_words_vary || varying.empty() || varying.size() > most_varying_words || 2 * varying.size() > mine.size())
      continue;

    // The word before it says which it is; what follows stands in when that is the story's own.
    const size_t at = varying.front();
    static const RE2 number(R"(-?[\d.]+([a-zA-Z]{0,2}))");
    std::string unit;
    const bool numeric =
        RE2::FullMatch(theirs[at], number) && RE2::FullMatch(mine[at], number, &unit) && theirs[at].ends_with(unit);
    const std::string hole = numeric ? R"(-?[\d.]+)" + unit : "[" + letters + "]+";
    std::string before;
    for (size_t back = at < 2 ? 0 : at - 2; back < at; ++back) before += mine[back];
    std::string replacement = before + "<noise>" + (numeric ? unit : "");
    replace_all(replacement, "\\", "\\\\");
    return Json::array({(at < 2 ? "^" : "") + quote_for_regex(before) + hole, replacement});
  }
  return {};
}

bool is_single_token(const std::string& text) {
  constexpr size_t shortest = 4;
  return text.size() >= shortest && text.find_first_of(" \t\r\n") == std::string::npos && find_id(text).empty();
}

bool is_epoch_time(const Json& value) {
  // Perhaps with a fraction or a sequence number, but not a hexadecimal id that happens to start like a number.
  static const RE2 digits(R"((\d+)(?:[.-]\d+)?)");
  double number = is_number(value) ? to_double(value) : 0;
  if (value.is_string()) RE2::FullMatch(string_of(value), digits, &number);
  return std::ranges::any_of(std::array{1.0, 1e3, 1e6, 1e9},
                             [&](double unit) { return number / unit > 1.5e9 && number / unit < 2.5e9; });
}

bool looks_like_id(const Json& value) {
  constexpr double least_id = 1e6;
  if (is_epoch_time(value)) return false;
  if (!value.is_string()) return !is_fractional(value) && std::abs(to_double(value)) >= least_id;
  static const RE2 measurement(R"(-?\d{1,5}(\.\d+)?[a-zA-Z%]{0,2})");
  return !RE2::FullMatch(string_of(value), measurement);
}

}  // namespace ordeal
