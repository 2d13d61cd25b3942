#pragma once

#include <memory>
#include <optional>

#include "drivers/http_message.hpp"

namespace ordeal {

// Cuts a stream into messages, however its bytes are split.
class HttpReader {
 public:
  enum class Kind { request, response, response_to_head };
  // A body that is taken as it comes may be of any length.
  enum class Body { kept_whole, taken_as_it_comes };

  HttpReader();
  HttpReader(const HttpReader&) = delete;
  HttpReader& operator=(const HttpReader&) = delete;
  ~HttpReader();

  void begin(Kind kind, Body body = Body::kept_whole);
  // Gives the message once it is whole. Interim (1xx) responses are passed over.
  std::optional<HttpMessage> feed(std::string_view bytes);
  std::optional<HttpMessage> feed_end();

  // A response that is not whole, with as much of its body as has come and is not taken. Null until its head is there.
  const HttpMessage* so_far() const;
  std::string take_body();

  const std::string& error() const { return error_; }
  // The bytes of the current or last request, as they came.
  std::string_view wire() const { return std::string_view(buffer_).substr(0, parsed_); }
  // The same, with all that has come after them.
  std::string_view received() const { return buffer_; }
  std::string_view extra_bytes() const { return std::string_view(buffer_).substr(parsed_); }
  // True once for a request that waits for "100 Continue".
  bool take_continue();

 private:
  std::optional<HttpMessage> parse_response();
  bool mend_head();

  struct Parsers;
  std::unique_ptr<Parsers> parsers_;
  Kind kind_ = Kind::request;
  Body body_ = Body::kept_whole;
  std::string buffer_;
  size_t parsed_ = 0;
  size_t searched_ = 0;  // for the end of a response's head
  bool is_head_mended_ = false;
  std::string error_;
  bool continued_ = false;
};

}  // namespace ordeal
