#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "core/json.hpp"

namespace ordeal {

struct JsonError {
  size_t offset = 0;
  std::string message;
};

// Strict JSON. Numbers keep their digits, and the last of two equal keys wins.
std::optional<Json> parse_json(std::string_view text, JsonError* error = nullptr);
// The same. `overwritten` gets, for each key that an object has more than once, the list of the values that lost.
std::optional<Json> parse_json(std::string_view text, Json& overwritten);
// For text that ordeal wrote itself, around values that may be as deep as `parse_json` allows.
std::optional<Json> parse_own_json(std::string_view text);

std::string to_text(const Json& value);
// Indented, but whatever fits on a line stays on one, so that a story reads one event a line.
std::string to_pretty_text(const Json& value);
// A string as it is, anything else as JSON.
std::string to_plain_text(const Json& value);

// Where a value stands in its text, and where its members or items do.
struct JsonSpan {
  size_t begin = 0;
  size_t end = 0;
  std::string key;
  size_t key_begin = 0;
  size_t key_end = 0;
  std::vector<JsonSpan> children;

  const JsonSpan* child(std::string_view name) const;
};

// `text` must be valid JSON.
JsonSpan locate_json(std::string_view text);

}  // namespace ordeal
