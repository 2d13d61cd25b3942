#include "drivers/query_string.hpp"

#include "core/bytes.hpp"
#include "core/json_text.hpp"

namespace ordeal {

Json parse_query(std::string_view query) {
  Json fields = Json::object();
  while (!query.empty()) {
    const std::string_view field = query.substr(0, query.find('&'));
    query.remove_prefix(std::min(field.size() + 1, query.size()));
    const size_t equals = std::min(field.find('='), field.size());
    const std::string name = to_plain_text(bytes_to_json(percent_decode(field.substr(0, equals))));
    Json value = bytes_to_json(percent_decode(field.substr(std::min(equals + 1, field.size()))));
    Json& slot = fields[name];
    if (!slot.is_null() && !slot.is_array()) slot = Json::array({slot});
    if (slot.is_array()) {
      slot.push_back(std::move(value));
    } else {
      slot = std::move(value);
    }
  }
  return fields;
}

}  // namespace ordeal
