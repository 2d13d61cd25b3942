#pragma once

#include "drivers/http_reader.hpp"
#include "links/protocol.hpp"

namespace ordeal {

// The real dependency's end of one connection to an HTTP link.
class HttpUpstream {
 public:
  HttpUpstream(LinkConnection& connection, LinkContext& context) : connection_(connection), context_(context) {}

  // False if the dependency does not take it.
  bool send(std::string_view request, bool is_head);

  struct Response {
    std::optional<HttpMessage> message;  // empty if the dependency's bytes are no HTTP, or the caller has gone
    std::string wire;                    // as the dependency sent it, unless it was passed on
  };
  // Hands the response to the caller as it comes, once `trouble` lets it. Its body is not kept. Whatever the caller
  // sends meanwhile is added to `from_caller`.
  Response pass_on(LinkTrouble trouble, std::string& from_caller);
  // For a fault that needs all of the response. A stream may never end, so what has come after a moment counts as all.
  Response gather();

  // Gives whether any of the last response had come.
  bool hang_up();
  // After a 101: the connection, and what has come on it since.
  std::pair<Stream, std::string> take_connection();

 private:
  void watch_caller(std::string& from_caller);

  LinkConnection& connection_;
  LinkContext& context_;
  std::optional<Stream> stream_;
  std::optional<HttpReader> reader_;
  HttpReader::Kind kind_ = HttpReader::Kind::response;
};

constexpr Duration longest_link_wait = std::chrono::minutes(5);

}  // namespace ordeal
