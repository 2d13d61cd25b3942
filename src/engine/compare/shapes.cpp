#include "compare/shapes.hpp"

#include <fmt/format.h>

#include <map>

#include "compare/times.hpp"

namespace ordeal {
namespace {

constexpr const char* any_of_key = "$any_of";
// An object with more has data for keys.
constexpr size_t most_keys_in_shape = 100;

std::string type_of_shape(const Json& shape) {
  for (const char* type : {"number", "boolean", "object"}) {
    if (shape.is_string() && string_of(shape) == fmt::format("<{}>", type)) return type;
  }
  return std::string(type_name(shape));
}

Json shapes_by_type(const Json& shape) {
  const Json* several = member(shape, any_of_key);
  return several != nullptr && several->is_object() ? *several : object_of(type_of_shape(shape), shape);
}

Json unite_objects(const Json& first, const Json& second) {
  struct Key {
    Json shape;
    size_t sure_in = 0;  // how many of the two always have it
  };
  std::map<std::string, Key> keys;
  for (const Json* object : {&first, &second}) {
    for (const auto& [name, shape] : object->items()) {
      const bool is_optional = name.ends_with('?');
      const auto [key, is_new] = keys.try_emplace(name.substr(0, name.size() - (is_optional ? 1 : 0)), Key{shape});
      if (!is_new) key->second.shape = unite_shapes(key->second.shape, shape);
      if (!is_optional) ++key->second.sure_in;
    }
  }
  if (keys.size() > most_keys_in_shape) return "<object>";
  Json united = Json::object();
  for (auto& [name, key] : keys) append_member(united, key.sure_in == 2 ? name : name + '?', std::move(key.shape));
  return united;
}

Json unite_of_one_type(const Json& first, const Json& second) {
  if (first.is_object() && second.is_object()) return unite_objects(first, second);
  if (!first.is_array() || !second.is_array()) return fmt::format("<{}>", type_of_shape(first));
  if (first.empty() || second.empty()) return first.empty() ? second : first;
  return Json::array({unite_shapes(first.front(), second.front())});
}

}  // namespace

Json shape_of_value(const Json& value) {
  constexpr size_t longest_kept_text = 40;
  if (const auto time = value.is_string() ? read_time(value) : std::nullopt)
    return fmt::format("<time {}>", time->format);
  if (value.is_string()) {
    // A label stands for an id, or for what a side has of its own.
    const std::string& text = string_of(value);
    return text.size() > longest_kept_text || text.find('<') != std::string::npos ? Json("<string>") : value;
  }
  if (!value.is_structured()) return value;
  if (value.is_object() && value.size() > most_keys_in_shape) return "<object>";
  Json shape = value.is_object() ? Json::object() : Json::array();
  for (auto item = value.begin(); item != value.end(); ++item) {
    if (value.is_object()) {
      append_member(shape, item.key(), shape_of_value(*item));
    } else {
      shape = unite_shapes(shape, Json::array({shape_of_value(*item)}));
    }
  }
  return shape;
}

Json unite_shapes(const Json& first, const Json& second) {
  if (same_value(first, second)) return first;
  Json united = shapes_by_type(first);
  const Json more = shapes_by_type(second);
  for (const auto& [type, shape] : more.items()) {
    const Json* held = member(united, type);
    Json both = held == nullptr || same_value(*held, shape) ? shape : unite_of_one_type(*held, shape);
    united[type] = std::move(both);
  }
  return united.size() == 1 ? united.front() : object_of(any_of_key, std::move(united));
}

}  // namespace ordeal
