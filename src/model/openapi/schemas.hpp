#pragma once

#include <deque>
#include <set>

#include "openapi/parts.hpp"

namespace ordeal::openapi {

// Turns a document's schemas into a plan's, for what a client sends. Small ones are written in place; large and
// recursive ones become `types`, so each is translated once however often it is used.
class Translator {
 public:
  explicit Translator(Source& source) : source_(source) {}

  // Always an object. Throws Unusable.
  Json translate(const Parts& parts);
  // Past the name of a type.
  const Json& resolve(const Json& schema) const;

  // The optional parts that were left out, each with the reason. A part that is shared is told once.
  std::vector<std::string> omissions;

  const std::map<std::string, Json>& types() const { return types_; }

 private:
  struct Translation {
    std::string name;  // once it has one
    Json schema;       // null while it is being made
    std::string failure;
  };

  struct Task {
    Translation* translation;
    Parts parts;
    size_t choices_made;
  };

  Json remembered(const Parts& parts, size_t choices_made);
  void perform(const Task& task);
  Json fresh(const Parts& parts, size_t choices_made);
  Json of_choice(const Parts& parts, const Json& branches, size_t choices_made);
  Json of_type(const Parts& parts, const std::string& type);
  Json of_array(const Parts& parts);
  Json of_object(const Parts& parts);
  Json of_property(const Parts& object, const Parts::Property& property);
  Json refer_to(Translation& translation, const Parts& parts);

  Source& source_;
  std::map<Parts::Schemas, Translation> translations_;
  std::map<std::string, Json> types_;
  std::set<std::string> names_{"string", "integer", "number", "boolean", "null", "array", "object"};
  std::deque<Task> deferred_;
  size_t depth_ = 0;
};

// Those of the named `types` that `user` leads to, each with a value that ends.
Json types_needed_by(const Json& user, const std::map<std::string, Json>& types);

// Calls `visit` on a plan's schema and every schema inside it, parents first.
template <typename Schema, typename Visit>
void visit_plan_schemas(Schema& schema, const Visit& visit) {
  visit(schema);
  if (auto* items = member(schema, "items")) visit_plan_schemas(*items, visit);
  for (const char* keyword : {"properties", "oneOf", "prefixItems"}) {
    auto* children = member(schema, keyword);
    if (children == nullptr) continue;
    for (auto& child : *children) visit_plan_schemas(child, visit);
  }
}

}  // namespace ordeal::openapi
