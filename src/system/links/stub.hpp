#pragma once

#include "drivers/http_message.hpp"
#include "links/protocol.hpp"

namespace ordeal {

// The answers that a plan gives for an HTTP link with no program behind it.
class Stub {
 public:
  struct Answer {
    std::string route;
    HttpMessage response;
  };

  Stub(const Link& link, const LinkProtocol& protocol) : link_(link), protocol_(protocol) {}

  // Expands the answers' templates. Throws MachineryError if one then has no status.
  void set_story(const Scope& scope);
  // Null if no route matches.
  const Answer* find(const LinkCall& call) const;

 private:
  const Link& link_;
  const LinkProtocol& protocol_;
  std::vector<Answer> answers_;
};

// {"error": TEXT} with that status.
HttpMessage error_response(int status, const std::string& text);

}  // namespace ordeal
