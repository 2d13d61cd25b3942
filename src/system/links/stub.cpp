#include "links/stub.hpp"

#include "core/bytes.hpp"
#include "core/diagnostic.hpp"
#include "core/json_text.hpp"

namespace ordeal {
namespace {

HttpMessage stub_response(const Json& stub, const std::string& link) {
  const Json& status = member_or_null(stub, "status");
  HttpMessage response{
      .status = status.is_null() ? 200 : static_cast<int>(std::strtol(to_plain_text(status).c_str(), nullptr, 10))};
  if (response.status < 200 || response.status > 599)
    throw MachineryError("a stub of `" + link + "` has the status " + to_text(status));
  const Json& headers = member_or_null(stub, "headers");
  for (auto header = headers.begin(); headers.is_object() && header != headers.end(); ++header) {
    response.headers.emplace_back(to_lower(header.key()), json_to_bytes(*header));
  }
  if (const Json* body = member(stub, "body")) {
    response.body = json_to_bytes(*body);
    if (response.header("content-type") == nullptr) {
      response.headers.emplace_back("content-type",
                                    body->is_string() ? "text/plain; charset=utf-8" : "application/json");
    }
  }
  return response;
}

}  // namespace

HttpMessage error_response(int status, const std::string& text) {
  return {.status = status,
          .headers = {{"content-type", "application/json"}},
          .body = to_text(object_of("error", bytes_to_json(text)))};
}

void Stub::set_story(const Scope& scope) {
  answers_.clear();
  for (const Link::StubRoute& route : link_.stub)
    answers_.push_back({route.route, stub_response(route.reply.expand(scope), link_.name)});
}

const Stub::Answer* Stub::find(const LinkCall& call) const {
  const auto found =
      std::ranges::find_if(answers_, [&](const Answer& answer) { return protocol_.matches(answer.route, call); });
  return found == answers_.end() ? nullptr : &*found;
}

}  // namespace ordeal
