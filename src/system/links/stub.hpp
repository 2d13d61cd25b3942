#pragma once

#include "drivers/http_message.hpp"
#include "links/protocol.hpp"

namespace ordeal {

// The answers that a plan gives for an HTTP link with no program behind it.
class Stub {
 public:
  Stub(const Link& link, const Backend& backend, const LinkProtocol& protocol)
      : link_(link), routes_(backend.stub), protocol_(protocol) {}

  void set_story(const Scope& scope) { scope_ = scope; }
  void remember() { at_start_ = memory_; }
  void restore() { memory_ = at_start_; }

  // The most specific that matches; null if none does.
  const StubRoute* route_of(const LinkCall& call) const;
  // Empty if no route has an answer for it. Throws MachineryError if the answer's templates give no status.
  std::optional<HttpMessage> answer(const LinkCall& call);

 private:
  struct Memory {
    std::map<const StubRoute*, uint64_t> fresh_ids;  // how many each route has given out
    std::map<std::pair<const StubRoute::Answer*, std::string>, HttpMessage> by_key;
  };

  HttpMessage give(const StubRoute& route, const StubRoute::Answer& answer, Json& input);

  const Link& link_;
  const std::vector<StubRoute>& routes_;
  const LinkProtocol& protocol_;
  Scope scope_;
  Memory memory_;
  Memory at_start_;
};

// {"error": TEXT} with that status.
HttpMessage error_response(int status, const std::string& text);

}  // namespace ordeal
