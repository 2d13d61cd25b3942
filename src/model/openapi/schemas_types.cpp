// Which named types a plan needs, and making sure that each has a finite value.

#include "openapi/escape.hpp"
#include "openapi/schemas.hpp"

namespace ordeal::openapi {
namespace {

bool can_end(const Json& schema, const std::set<std::string>& endless) {
  const auto ends = [&](const Json& inner) { return can_end(inner, endless); };
  if (const Json* branches = member(schema, "oneOf")) return std::ranges::any_of(items_of(*branches), ends);
  if (member(schema, "minItems") != nullptr) return ends(member_or_null(schema, "items"));
  const Json::array_t& required = items_of(member_or_null(schema, "required"));
  for (const auto& [name, property] : members_of(member_or_null(schema, "properties"))) {
    if (std::ranges::count(required, Json(plain_text(name))) > 0 && !ends(property)) return false;
  }
  return !endless.contains(text_at(schema, "type")) &&
         std::ranges::all_of(items_of(member_or_null(schema, "prefixItems")), ends);
}

// A type that requires itself has no value. The nearest thing to one stops at an empty object.
void cut_endless(Json& types) {
  std::set<std::string> endless;
  for (const auto& type : members_of(types)) endless.insert(type.first);
  for (size_t before = 0; before != endless.size();) {
    before = endless.size();
    for (const auto& [name, schema] : members_of(types)) {
      if (endless.contains(name) && can_end(schema, endless)) endless.erase(name);
    }
  }
  for (const std::string& name : endless) {
    visit_plan_schemas(types[name], [&](Json& schema) {
      if (endless.contains(text_at(schema, "type"))) schema["type"] = "object";
    });
  }
}

}  // namespace

Json types_needed_by(const Json& user, const std::map<std::string, Json>& types) {
  Json needed = Json::object();
  std::set<std::string> seen;
  std::vector<const Json*> pending{&user};
  for (size_t at = 0; at < pending.size(); ++at) {
    visit_values(*pending[at], [&](const Json& schema) {
      const auto type = types.find(text_at(schema, "type"));
      if (type == types.end() || !seen.insert(type->first).second) return;
      append_member(needed, type->first, type->second);
      pending.push_back(&type->second);
    });
  }
  cut_endless(needed);
  return needed;
}

}  // namespace ordeal::openapi
