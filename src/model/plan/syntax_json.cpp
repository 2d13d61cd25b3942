#include <fmt/format.h>

#include "plan/syntax.hpp"

namespace ordeal {
namespace {

constexpr size_t most_json_values = 4'000'000;

// The place of the quote that closes the one at `at`.
size_t end_of_json_string(std::string_view text, size_t at) {
  for (++at; at < text.size() && text[at] != '"'; ++at) {
    if (text[at] == '\\') ++at;
  }
  return at;
}

// Blanks comments and trailing commas, so that every offset still points into the original.
std::string to_strict_json(std::string text) {
  size_t comma = std::string::npos;
  char previous = ',';
  for (size_t at = 0; at < text.size(); ++at) {
    const char letter = text[at];
    const bool block = letter == '/' && text[at + 1] == '*';
    if (block || (letter == '/' && text[at + 1] == '/')) {
      const size_t close = text.find(block ? "*/" : "\n", at + 2);
      if (block && close == std::string::npos) break;
      const size_t length = block ? close + 2 - at : std::min(close, text.size()) - at;
      text.replace(at, length, length, ' ');
      at += length - 1;
    } else if (std::isspace(static_cast<unsigned char>(letter)) == 0) {
      if ((letter == '}' || letter == ']') && comma != std::string::npos) text[comma] = ' ';
      comma = letter == ',' && previous != ',' && previous != '[' && previous != '{' ? at : std::string::npos;
      previous = letter;
      if (letter == '"') at = end_of_json_string(text, at);
    }
  }
  return text;
}

// Found before anything is built, since a value takes some fifty times the memory of its shortest text.
std::optional<JsonError> find_excess(std::string_view text) {
  size_t values = 0;
  int depth = 0;
  for (size_t at = 0; at < text.size(); ++at) {
    const char letter = text[at];
    const bool opens = letter == '[' || letter == '{';
    if (letter == '"') at = end_of_json_string(text, at);
    if (letter == ']' || letter == '}') --depth;
    if (opens && ++depth > max_json_depth)
      return JsonError{at, fmt::format("nested more than {} deep", max_json_depth)};
    if ((opens || letter == ',') && ++values > most_json_values)
      return JsonError{at, fmt::format("the file has more than {} values", most_json_values)};
  }
  return std::nullopt;
}

}  // namespace

PlacedValue read_json_syntax(const std::string& text, Document& document) {
  const std::string strict = to_strict_json(text);
  JsonError error;
  if (const auto excess = find_excess(strict)) {
    document.complain(excess->offset, excess->offset + 1, "bad JSON: " + excess->message);
  } else if (auto value = parse_json(strict, &error)) {
    return {std::move(*value), locate_json(strict)};
  } else {
    // The library quotes all that it last read, which may be most of the file.
    document.complain_of_syntax(error.offset,
                                "bad JSON: " + error.message.substr(0, error.message.find("; last read")));
  }
  return {};
}

}  // namespace ordeal
