#pragma once

#include <map>
#include <string>

#include "documents/format.hpp"

namespace ordeal {

// A header's value with parameters, as in `text/csv; charset="UTF-8"`.
struct MediaType {
  std::string type;                               // in lower case; all of the text if it cannot be read
  std::map<std::string, std::string> parameters;  // names and the charset in lower case, and without quotes

  static MediaType parse(std::string_view text);
  // The same for every spelling.
  std::string text() const;
  std::optional<Format> format() const;
};

}  // namespace ordeal
