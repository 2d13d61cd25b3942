#include "openapi/flow.hpp"

#include <re2/re2.h>

#include "openapi/names.hpp"

namespace ordeal::openapi {

Want::Want(const std::string& name, const std::string& path) : field(snake_case(name)) {
  static const RE2 compound("(.+)_(id|uuid|uid|guid|sid|key|slug|name|code|number|ref)");
  const size_t at = path.find("{" + name + "}");
  const std::string whole = field;
  if (RE2::FullMatch(whole, compound, &noun, &field)) noun = singular(noun);
  if (at == std::string::npos) return;
  collection = path_shape(path.substr(0, at));
  collection.resize(collection.find_last_not_of('/') + 1);
  if (!noun.empty()) return;
  noun = path_noun(collection);
  // `/orders/{order}` and `/orders/{orderid}`
  if (field == noun || field == noun + "id") field = "id";
}

void take_from(Json& schema, const std::string& kind) {
  if (schema.contains("from")) return;
  const bool optional = schema.erase("optional") > 0;
  schema = {{"from", kind}, {"or", schema}};
  if (optional) schema["optional"] = true;
}

}  // namespace ordeal::openapi
