#pragma once

#include <optional>
#include <string>

namespace ordeal {

struct Transcoded {
  std::string text;  // up to the first bytes that are no character
  size_t bytes_left = 0;
};

// Empty if iconv does not know the charset.
std::optional<Transcoded> to_utf8(std::string_view bytes, const std::string& charset);

}  // namespace ordeal
