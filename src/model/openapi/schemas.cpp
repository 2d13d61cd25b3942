#include "openapi/schemas.hpp"

#include <fmt/format.h>

#include "core/json_text.hpp"
#include "openapi/escape.hpp"
#include "openapi/names.hpp"
#include "openapi/scalars.hpp"

namespace ordeal::openapi {
namespace {

// What lies deeper gets a name and waits its turn, so a long chain of schemas needs no deep stack.
constexpr size_t deepest_in_place = 12;
constexpr size_t longest_in_place = 500;  // characters
// Past so many schemas, only what is required is translated, and only so much more of that.
constexpr size_t ample_schemas = 200'000;
constexpr size_t most_schemas = 2 * ample_schemas;
// Choices that bear on one value multiply, so later ones keep to one branch.
constexpr size_t most_crossed_choices = 3;

Json one_of(const Json& branches) { return branches.size() == 1 ? branches.front() : object_of("oneOf", branches); }

}  // namespace

Json Translator::translate(const Parts& parts) {
  Json schema = remembered(parts, 0);
  // A task's own calls come here too, and leave the rest to the outermost.
  while (depth_ == 0 && !deferred_.empty()) {
    const Task task = std::move(deferred_.front());
    deferred_.pop_front();
    perform(task);
    if (!task.translation->failure.empty())
      omissions.push_back(fmt::format("the content of `{}`: {}", task.translation->name, task.translation->failure));
  }
  return schema;
}

const Json& Translator::resolve(const Json& schema) const {
  const auto type = types_.find(text_at(schema, "type"));
  return type == types_.end() ? schema : type->second;
}

Json Translator::refer_to(Translation& translation, const Parts& parts) {
  if (translation.name.empty())
    translation.name = claim_name(parts.name().empty() ? "Part" : identifier(parts.name()), names_);
  return object_of("type", translation.name);
}

Json Translator::remembered(const Parts& parts, size_t choices_made) {
  Parts::Schemas key = parts.schemas();
  std::ranges::sort(key);
  if (const auto known = translations_.find(key); known != translations_.end()) {
    if (!known->second.failure.empty()) throw Unusable(known->second.failure);
    return known->second.schema.is_null() ? refer_to(known->second, parts) : known->second.schema;
  }
  if (translations_.size() >= most_schemas) throw Unusable("its schema is too large");
  Translation& translation = translations_[key];
  const Task task{&translation, parts, choices_made};
  if (depth_ >= deepest_in_place && (parts.is("object") || parts.is("array") || parts.open_choice() != nullptr)) {
    deferred_.push_back(task);
    return refer_to(translation, parts);
  }
  perform(task);
  if (!translation.failure.empty()) throw Unusable(translation.failure);
  return translation.schema;
}

void Translator::perform(const Task& task) {
  Translation& translation = *task.translation;
  Json schema = object_of("type", "object");  // for what has referred to it by the time that it fails
  ++depth_;
  try {
    schema = fresh(task.parts, task.choices_made);
  } catch (const Unusable& unusable) {
    translation.failure = unusable.what();
  }
  --depth_;
  const bool is_named = !translation.name.empty() || to_text(schema).size() > longest_in_place;
  translation.schema = is_named ? refer_to(translation, task.parts) : schema;
  if (is_named) types_[translation.name] = resolve(schema);
}

Json Translator::fresh(const Parts& parts, size_t choices_made) {
  if (Json choice = choice_schema(parts); !choice.is_null()) return choice;
  if (const Json* branches = parts.open_choice()) return of_choice(parts, *branches, choices_made);
  Json branches = Json::array();
  for (const std::string& type : parts.types()) branches.push_back(of_type(parts, type));
  if (branches.empty() && (!parts.allows_null() || parts.all("type").empty()))
    branches.push_back(of_type(parts, "string"));
  if (parts.allows_null()) branches.push_back(object_of("type", "null"));
  return one_of(branches);
}

Json Translator::of_choice(const Parts& parts, const Json& branches, size_t choices_made) {
  Json usable = Json::array();
  std::vector<std::string> failures;
  for (const Json& branch : branches) {
    if (!usable.empty() && (choices_made >= most_crossed_choices || translations_.size() > ample_schemas)) break;
    try {
      Json schema = remembered(parts.with(branch), choices_made + 1);
      if (std::ranges::count(items_of(usable), schema) == 0) usable.push_back(std::move(schema));
    } catch (const Unusable& unusable) {
      failures.emplace_back(unusable.what());
    }
  }
  if (usable.empty()) throw Unusable(failures.front());
  for (const std::string& failure : failures) omissions.push_back("one branch of a choice: " + failure);
  return one_of(usable);
}

Json Translator::of_type(const Parts& parts, const std::string& type) {
  if (type == "object") return of_object(parts);
  if (type == "array") return of_array(parts);
  if (type == "string") return string_schema(parts, omissions);
  return type == "boolean" ? object_of("type", type) : number_schema(parts, type);
}

Json Translator::of_array(const Parts& parts) {
  constexpr size_t longest_minimum = 1000;
  Json schema = object_of("type", "array");
  const Json& tuple = parts.first("items").is_array() ? parts.first("items") : parts.first("prefixItems");
  for (const Json& item : items_of(tuple)) schema["prefixItems"].push_back(translate(Parts(source_, {&item})));
  if (!items_of(tuple).empty()) return schema;
  schema["items"] = translate(Parts(source_, parts.all("items")));
  copy_size_limits(parts, "minItems", "maxItems", longest_minimum, schema);
  if (parts.flag("uniqueItems")) schema["uniqueItems"] = true;
  return schema;
}

// Null for one that a client does not send.
Json Translator::of_property(const Parts& object, const Parts::Property& property) {
  // Stories, requests and YAML each give one of these keys a meaning of their own.
  if (property.name == "$ref" || property.name == "$base64" || property.name == "<<")
    throw Unusable("its name is reserved");
  const Parts parts(source_, property.schemas);
  if (parts.flag("readOnly")) return {};
  if (!property.required && translations_.size() > ample_schemas) throw Unusable("the schema is too large");
  if (const auto value = object.discriminating_value(property.name)) {
    const Json& listed = parts.first("enum");
    const bool is_open =
        listed.is_null() ? parts.all("const").empty() : std::ranges::count(items_of(listed), Json(*value)) > 0;
    if (is_open && plain_text(*value) == *value) return object_of("const", *value);
  }
  return translate(parts);
}

Json Translator::of_object(const Parts& parts) {
  std::vector<Parts::Property> listed = parts.properties();
  if (const Json& any = parts.first("additionalProperties"); listed.empty() && any.is_object())
    listed = {{"a", {&any}}, {"b", {&any}}};
  Json properties = Json::object();
  Json required = Json::array();
  for (const Parts::Property& property : listed) {
    try {
      Json schema = of_property(parts, property);
      if (schema.is_null()) continue;
      append_member(properties, property.name, std::move(schema));
      if (property.required) required.push_back(plain_text(property.name));
    } catch (const Unusable& unusable) {
      if (property.required) throw;
      omissions.push_back(fmt::format("the property `{}`: {}", property.name, unusable.what()));
    }
  }
  Json schema = object_of("type", "object");
  if (!properties.empty()) schema["properties"] = std::move(properties);
  if (!required.empty()) schema["required"] = std::move(required);
  return schema;
}

}  // namespace ordeal::openapi
