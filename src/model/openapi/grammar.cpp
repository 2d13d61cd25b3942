#include "openapi/grammar.hpp"

#include <map>
#include <set>

namespace ordeal::openapi {

Place place_of_member(Place holder, const std::string& key, const Json& value) {
  static const std::set<std::string_view> name_maps{
      "properties", "patternProperties", "dependentSchemas", "definitions",     "$defs",
      "paths",      "webhooks",          "responses",        "content",         "headers",
      "links",      "encoding",          "parameters",       "securitySchemes", "securityDefinitions"};
  static const std::map<std::string_view, Place> special{{"callbacks", Place::callbacks},    {"scopes", Place::scopes},
                                                         {"mapping", Place::mapping},        {"security", Place::sets},
                                                         {"dependentRequired", Place::sets}, {"enum", Place::choices},
                                                         {"default", Place::data},           {"const", Place::data}};
  if (holder == Place::names) return Place::keywords;
  if (holder == Place::callbacks) return Place::names;
  if (holder != Place::keywords) return holder == Place::sets ? holder : Place::data;
  if (const auto found = special.find(key); found != special.end()) return found->second;
  if (key.starts_with("x-")) return Place::data;
  if (value.is_array()) return key == "items" || key == "prefixItems" ? Place::sequence : Place::keywords;
  return name_maps.contains(key) ? Place::names : Place::keywords;
}

Place place_of_items(Place list) {
  if (list == Place::keywords || list == Place::sequence) return Place::keywords;
  return list == Place::sets ? list : Place::data;
}

bool is_ordered(Place list) { return list != Place::keywords && list != Place::sets && list != Place::choices; }

bool may_refer(Place place) { return place == Place::keywords || place == Place::names; }

bool counts(Place holder, const std::string& key) {
  return holder != Place::keywords || !(is_prose(key) || key == "servers" || key == "server" || key == "schemes");
}

bool is_default(Place holder, const std::string& key, const Json& value) {
  static const std::set<std::string_view> off{"required",        "deprecated",       "nullable",
                                              "readOnly",        "writeOnly",        "uniqueItems",
                                              "allowEmptyValue", "exclusiveMinimum", "exclusiveMaximum"};
  static const std::set<std::string_view> empty{"required", "parameters", "tags",      "headers",
                                                "links",    "callbacks",  "properties"};
  if (holder != Place::keywords) return false;
  if (value.is_boolean()) return value.get<bool>() ? key == "additionalProperties" : off.contains(key);
  return value.is_structured() && value.empty() && empty.contains(key);
}

Json essence(const Json& value, Place place) {
  if (!value.is_structured()) return value;
  Json kept = value.is_array() ? Json::array() : Json::object();
  for (const Json& item : items_of(value)) kept.push_back(essence(item, place_of_items(place)));
  for (const auto& [key, part] : members_of(value)) {
    if (counts(place, key))
      append_member(kept, key, place == Place::scopes ? Json("") : essence(part, place_of_member(place, key, part)));
  }
  return kept;
}

const Json* local_target(const Json& document, const Json& node) {
  const std::string reference = text_at(node, "$ref");
  return reference.starts_with("#/") ? find_pointer(document, reference) : nullptr;
}

}  // namespace ordeal::openapi
