#pragma once

#include <string>
#include <vector>

#include "core/json.hpp"
#include "drivers/content_coding.hpp"

namespace ordeal {

// An HTTP/1 request or response, with any chunking undone.
struct HttpMessage {
  std::string method;
  std::string target;
  int status = 0;
  std::vector<std::pair<std::string, std::string>> headers;  // names in lower case; trailers come last
  size_t trailers = 0;                                       // how many of them came after the body
  std::string body;
  bool keep_alive = true;
  bool has_bare_line_feeds = false;  // in its head

  const std::string* header(std::string_view name) const;
  // Its values joined; empty if it has none.
  std::string header_text(std::string_view name) const;
  // Adds `headers` to a reply or a call, and the names of any `trailers`. Repeated headers are joined, but `set-cookie`
  // becomes a list. Framing headers are always left out.
  void add_headers_to(Json& value, std::initializer_list<std::string_view> left_out) const;
  Decoded decoded_body() const;
  // Only its end, or the connection's, says how long the body is.
  bool is_open_ended() const { return header("content-length") == nullptr; }
  // As a response with a content length.
  std::string to_response_bytes(bool head_only = false) const;
};

}  // namespace ordeal
