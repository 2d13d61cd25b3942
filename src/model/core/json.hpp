#pragma once

#include <nlohmann/json.hpp>
#include <optional>
#include <string>
#include <string_view>

namespace ordeal {

// Objects keep their order, because a request body or a stub's reply may be checksummed.
// Its `==` minds that order and its `dump` knows no long numbers: use `same_value` and `to_text`.
using Json = nlohmann::ordered_json;

constexpr int max_json_depth = 200;

// A number that neither 64 bits nor a double can hold is kept as it was written, in the library's binary slot.
Json long_number(std::string_view digits);
bool is_number(const Json& value);
// A number that is written with a point or an exponent.
bool is_fractional(const Json& value);
double to_double(const Json& number);

// "null", "boolean", "number", "string", "array" or "object".
std::string_view type_name(const Json& value);

// Null when `object` is no object or lacks the key.
const Json* member(const Json& object, std::string_view key);
Json* member(Json& object, std::string_view key);
const Json& member_or_null(const Json& object, std::string_view key);
const std::string& string_of(const Json& text);

// Adds a key that is known to be new, without the linear search of `operator[]`.
Json& append_member(Json& object, std::string key, Json value);
Json object_of(std::string key, Json value);

// Key order does not matter, and 1 equals 1.0.
bool same_value(const Json& left, const Json& right);

// Whether anything in it is neither null nor a list or an object.
bool holds_scalar(const Json& value);

// Calls `visit` on the value and everything inside it, parents first.
template <typename Value, typename Visit>
void visit_values(Value& value, const Visit& visit) {
  visit(value);
  if (!value.is_structured()) return;
  for (auto& child : value) visit_values(child, visit);
}

}  // namespace ordeal
