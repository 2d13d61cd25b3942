#pragma once

#include "openapi/source.hpp"

namespace ordeal::openapi {

// All the schemas that one value must satisfy: those written for it, and what their `$ref`s and `allOf`s bring in.
class Parts {
 public:
  using Schemas = std::vector<const Json*>;
  struct Property {
    std::string name;
    Schemas schemas;
    bool required = false;
  };

  // These throw Unusable.
  Parts(Source& source, const Schemas& schemas);
  Parts with(const Json& schema) const;
  // The branches of a `oneOf` or `anyOf` of which none is among the parts yet; null if there is no such.
  const Json* open_choice() const;
  // The value that a discriminator demands of this property, given the branch that was taken.
  std::optional<std::string> discriminating_value(const std::string& property) const;

  const Schemas& schemas() const { return schemas_; }
  // Of the schema that was last referred to; empty if there was none.
  const std::string& name() const { return name_; }

  Schemas all(std::string_view keyword) const;
  const Json& first(std::string_view keyword) const;
  bool flag(std::string_view keyword) const;
  // What all parts allow, or else what their keywords imply; without "null". Empty if any type will do.
  std::vector<std::string> types() const;
  bool is(std::string_view type) const;
  bool allows_null() const;
  std::vector<Property> properties() const;

 private:
  void add(const Json& schema);
  const Json* taken_branch(const Json& branches) const;

  Source* source_;
  Schemas schemas_;
  std::string name_;
};

}  // namespace ordeal::openapi
