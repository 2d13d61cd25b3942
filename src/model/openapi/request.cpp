#include "openapi/request.hpp"

#include <re2/re2.h>

namespace ordeal::openapi {

bool is_json_media(const std::string& media_type) {
  static const RE2 json(R"((?i)([^;]*[/+]json|(\*|application)/\*)\s*(;.*)?)");
  return RE2::FullMatch(media_type, json);
}

bool is_token(const std::string& name) {
  static const RE2 token("[A-Za-z0-9!#$%&'*+.^_`|~-]+");
  return RE2::FullMatch(name, token);
}

void add_cookie(Json& headers, const std::string& name, const std::string& value_template) {
  const std::string earlier = text_at(headers, "Cookie");
  headers["Cookie"] = earlier + (earlier.empty() ? "" : "; ") + name + "=" + value_template;
}

Json without_null(Json schema) {
  for (const char* keyword : {"oneOf", "enum"}) {
    Json kept = Json::array();
    for (const Json& choice : items_of(member_or_null(schema, keyword))) {
      if (!choice.is_null() && text_at(choice, "type") != "null") kept.push_back(choice);
    }
    if (kept.size() == 1 && keyword == std::string_view("oneOf")) return kept.front();
    if (!kept.empty()) schema[keyword] = std::move(kept);
  }
  return schema;
}

}  // namespace ordeal::openapi
