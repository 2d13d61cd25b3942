#include "core/charset.hpp"

#include <iconv.h>

#include <array>
#include <cerrno>
#include <cstdint>
#include <memory>

namespace ordeal {

std::optional<Transcoded> to_utf8(std::string_view bytes, const std::string& charset) {
  // To iconv, no name means the locale's, and a slash starts options such as //IGNORE.
  if (charset.empty() || charset.find('/') != std::string::npos) return std::nullopt;
  iconv_t opened = iconv_open("UTF-8", charset.c_str());
  if (reinterpret_cast<intptr_t>(opened) == -1) return std::nullopt;
  const std::unique_ptr<void, int (*)(iconv_t)> converter(opened, iconv_close);

  Transcoded result{.bytes_left = bytes.size()};
  char* next = const_cast<char*>(bytes.data());
  std::array<char, 16384> block{};
  const auto convert = [&](char** from) {
    char* out = block.data();
    size_t room = block.size();
    const bool has_more = iconv(opened, from, &result.bytes_left, &out, &room) == SIZE_MAX && errno == E2BIG;
    result.text.append(block.data(), out);
    return has_more;
  };
  while (convert(&next)) {
  }
  convert(nullptr);  // some charsets hold a letter back, in case an accent follows
  return result;
}

}  // namespace ordeal
