#pragma once

#include <memory>
#include <string>
#include <vector>

#include "jq/query.hpp"

namespace re2 {
class RE2;
}

namespace ordeal {

// What an argument may be. The plan owns every schema; a recursive type is a cycle of pointers.
struct Schema {
  enum class Kind { choice, integer, number, string, array, object, one_of, named, from, pick };
  struct Property {
    std::string name;
    const Schema* schema = nullptr;
    bool required = true;
  };

  Kind kind = Kind::choice;
  std::vector<Json> choices;  // `enum`, `const`, and the values of booleans and null
  std::vector<Json> examples;

  // Exclusive bounds are already moved inwards.
  std::optional<long double> minimum;
  std::optional<long double> maximum;
  double multiple_of = 0;

  size_t min_size = 0;  // characters or items
  std::optional<size_t> max_size;
  std::shared_ptr<const re2::RE2> pattern;
  std::string format;

  bool unique_items = false;
  std::vector<const Schema*> prefix_items;
  std::vector<Property> properties;
  std::vector<const Schema*> branches;
  const Schema* inner = nullptr;  // an array's items, a name's type, or the `or` of a reference

  std::string name;  // of the type, or of the kind that `from` takes
  std::optional<Query> pick;
  std::optional<Query> where;  // what should hold of the thing that `from` takes
  bool optional = false;
  size_t least_depth = 0;  // how many named types must nest in its smallest value

  // Past any names.
  const Schema& resolved() const;
  const Property* property(std::string_view key) const;
  const Schema* item(size_t index) const { return index < prefix_items.size() ? prefix_items[index] : inner; }
  // Any reference fits a `from`, and anything a `pick`: the story decides those.
  bool fits(const Json& value) const;
  // Past any names, and down the first branch that `value` fits.
  const Schema& narrowed_to(const Json& value) const;
};

// Calls `visit(schema, value)` for a value and all its parts, parents first, each with its narrowed schema.
template <typename Value, typename Visit>
void visit_with_schema(const Schema& declared, Value& value, const Visit& visit) {
  const Schema& schema = declared.narrowed_to(value);
  visit(schema, value);
  if (schema.kind == Schema::Kind::array && value.is_array()) {
    for (size_t at = 0; at < value.size(); ++at) {
      if (const Schema* item = schema.item(at)) visit_with_schema(*item, value[at], visit);
    }
  }
  for (const Schema::Property& property : schema.properties) {
    if (auto* part = member(value, property.name)) visit_with_schema(*property.schema, *part, visit);
  }
}

// Calls `visit` once on every schema that `root` can lead to.
void visit_schemas(const Schema& root, const std::function<void(const Schema&)>& visit);

// The `format`s that can be generated.
const std::vector<std::string>& string_formats();

}  // namespace ordeal
