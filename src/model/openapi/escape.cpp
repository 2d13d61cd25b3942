#include "openapi/escape.hpp"

#include "core/bytes.hpp"
#include "core/json_text.hpp"

namespace ordeal::openapi {

std::string plain_text(std::string_view text) {
  std::string safe(text);
  replace_all(safe, "{{", R"({{"{{"}})");
  return safe;
}

Json plain_value(const Json& value) {
  if (value.is_string()) return plain_text(string_of(value));
  if (!value.is_structured()) return value;
  Json safe = value.is_array() ? Json::array() : Json::object();
  for (auto item = value.begin(); item != value.end(); ++item) {
    if (value.is_array()) safe.push_back(plain_value(*item));
    if (value.is_object()) append_member(safe, plain_text(item.key()), plain_value(*item));
  }
  return safe;
}

std::string identifier(std::string_view text) {
  constexpr size_t longest = 80;
  std::string name;
  for (const char letter : text) {
    if (std::isalnum(static_cast<unsigned char>(letter)) != 0) {
      name += letter;
    } else if (letter == '_' || (!name.empty() && name.back() != '_')) {
      name += '_';
    }
  }
  name.resize(std::min(name.find_last_not_of('_') + 1, longest));
  return name.empty() ? "unnamed" : name;
}

std::string jq_step(std::string_view key) {
  if (identifier(key) == key && std::isdigit(static_cast<unsigned char>(key.front())) == 0) {
    return "." + std::string(key);
  }
  // A jq program is read as a template first, so its braces are spelled as escapes.
  std::string quoted = to_text(key);
  replace_all(quoted, "{", "\\u007b");
  return "[" + quoted + "]";
}

}  // namespace ordeal::openapi
