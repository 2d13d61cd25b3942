#pragma once

#include <memory>
#include <string>
#include <vector>

#include "core/json.hpp"

namespace ordeal {

// A whole HTTP/1 request or response, with any chunking undone.
struct HttpMessage {
  std::string method;
  std::string target;
  int status = 0;
  std::vector<std::pair<std::string, std::string>> headers;  // names in lower case
  std::string body;
  bool keep_alive = true;

  const std::string* header(std::string_view name) const;
  // Repeated headers are joined, but `set-cookie` becomes a list. Framing headers are always left out.
  Json headers_to_json(std::initializer_list<std::string_view> left_out) const;
  // The body without its content encoding; empty if that is broken or inflates past the limit.
  std::optional<std::string> decoded_body() const;
  // The parsed body, if it is JSON and does not claim to be something else.
  std::optional<Json> parse_body(std::string_view decoded) const;
  // As a response with a content length.
  std::string to_response_bytes(bool head_only = false) const;
};

// Cuts a stream into messages, however its bytes are split.
class HttpReader {
 public:
  enum class Kind { request, response, response_to_head };

  HttpReader();
  HttpReader(const HttpReader&) = delete;
  HttpReader& operator=(const HttpReader&) = delete;
  ~HttpReader();

  void begin(Kind kind);
  // Gives the message once it is whole. Interim (1xx) responses are passed over.
  std::optional<HttpMessage> feed(std::string_view bytes);
  std::optional<HttpMessage> feed_end();

  const std::string& error() const { return error_; }
  // The bytes of the current or last message, as they came.
  std::string_view wire() const { return std::string_view(buffer_).substr(0, parsed_); }
  // The same, with all that has come after them.
  std::string_view received() const { return buffer_; }
  bool has_extra_bytes() const { return parsed_ < buffer_.size(); }
  // True once for a request that waits for "100 Continue".
  bool take_continue();

 private:
  struct Parsers;
  std::unique_ptr<Parsers> parsers_;
  Kind kind_ = Kind::request;
  std::string buffer_;
  size_t parsed_ = 0;
  std::string error_;
  bool continued_ = false;
};

}  // namespace ordeal
