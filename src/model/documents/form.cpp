#include <algorithm>

#include "core/bytes.hpp"
#include "core/json_text.hpp"
#include "documents/named_values.hpp"
#include "documents/parsers.hpp"

namespace ordeal {

Json parse_query(std::string_view query) {
  NamedValues fields;
  while (!query.empty()) {
    const std::string_view field = query.substr(0, query.find('&'));
    query.remove_prefix(std::min(field.size() + 1, query.size()));
    const size_t equals = std::min(field.find('='), field.size());
    fields.add(to_plain_text(bytes_to_json(percent_decode(field.substr(0, equals)))),
               bytes_to_json(percent_decode(field.substr(std::min(equals + 1, field.size())))));
  }
  return fields.take();
}

std::optional<Parsed> parse_form(std::string_view text) {
  // Some clients call any body a form. A real one has no spaces or line ends.
  if (text.find_first_of(" \r\n") != std::string_view::npos || text.find('=') == std::string_view::npos ||
      static_cast<size_t>(std::ranges::count(text, '&')) >= most_document_values) {
    return std::nullopt;
  }
  return Parsed{parse_query(text)};
}

}  // namespace ordeal
