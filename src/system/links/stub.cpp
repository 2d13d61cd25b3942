#include "links/stub.hpp"

#include <fmt/format.h>
#include <re2/re2.h>

#include "core/bytes.hpp"
#include "core/diagnostic.hpp"
#include "core/json_text.hpp"
#include "documents/body.hpp"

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

bool reads_the_call(const StubRoute::Answer& answer) {
  return answer.when || answer.once_per || answer.reply.reads(Template::Hole::Source::call);
}

// What stands in the path where the route has a `{name}`.
Json path_parameters(const std::string& route, const std::string& path) {
  static const RE2 origin(R"(^[^/]*(?://[^/]*)?)");
  static const RE2 parameter(R"(\\\{(\w+)\\\})");
  Json values = Json::object();
  if (route.find('{') == std::string::npos) return values;
  std::string pattern = route;
  RE2::Replace(&pattern, origin, "");
  pattern = RE2::QuoteMeta(pattern);
  RE2::GlobalReplace(&pattern, parameter, R"((?P<\1>[^/]+))");
  replace_all(pattern, R"(\*)", ".*");
  const RE2 regex(pattern, RE2::Quiet);
  std::vector<re2::StringPiece> parts(static_cast<size_t>(1 + std::max(regex.NumberOfCapturingGroups(), 0)));
  if (!regex.Match(path, 0, path.size(), RE2::ANCHOR_BOTH, parts.data(), static_cast<int>(parts.size()))) return values;
  for (const auto& [name, at] : regex.NamedCapturingGroups()) {
    std::string text(parts[static_cast<size_t>(at)]);
    replace_all(text, "+", "%2B");  // only in a query is that a space
    values[name] = bytes_to_json(percent_decode(text));
  }
  return values;
}

// As it is recorded, with `params`. The fields of a form are its `body`, as those of JSON are.
Json request_for(const StubRoute& route, const LinkCall& call) {
  Json request = call.record().value;
  const auto format = format_of_message(request);
  if ((format == Format::form || format == Format::multipart) && request.contains("document"))
    request["body"] = Json(request["document"]);
  Json parameters = path_parameters(route.route, json_to_bytes(request["path"]));
  request["params"] = std::move(parameters);
  return request;
}

}  // namespace

HttpMessage error_response(int status, const std::string& text) {
  return {.status = status,
          .headers = {{"content-type", "application/json"}},
          .body = to_text(object_of("error", bytes_to_json(text)))};
}

const StubRoute* Stub::route_of(const LinkCall& call) const {
  const auto found =
      std::ranges::find_if(routes_, [&](const StubRoute& one) { return protocol_.matches(one.route, call); });
  return found == routes_.end() ? nullptr : &*found;
}

std::optional<HttpMessage> Stub::answer(const LinkCall& call) {
  for (const StubRoute& route : routes_) {
    if (!protocol_.matches(route.route, call)) continue;
    Json input =
        std::ranges::any_of(route.answers, reads_the_call) ? object_of("request", request_for(route, call)) : Json();
    const QueryInput query_input(input);
    for (const StubRoute::Answer& answer : route.answers) {
      if (answer.when && !answer.when->holds(query_input)) continue;
      const Json key = answer.once_per ? answer.once_per->project(input).value_or(Json()) : Json();
      // A request without a key repeats no other.
      if (key.is_null()) return give(route, answer, input);
      const auto [kept, is_new] = memory_.by_key.try_emplace({&answer, to_text(key)});
      return is_new ? kept->second = give(route, answer, input) : kept->second;
    }
  }
  return std::nullopt;
}

HttpMessage Stub::give(const StubRoute& route, const StubRoute::Answer& answer, Json& input) {
  Scope scope = scope_;
  if (answer.reply.reads(Template::Hole::Source::call)) {
    // Each route counts for itself, so that the order in which a side calls two of them does not show in the ids.
    const std::string name = fmt::format("{} {} {}", ++memory_.fresh_ids[&route], link_.name, route.route);
    input["fresh"] = fmt::format("{:016x}", stable_hash(name));
    scope.call = &input;
  }
  return stub_response(answer.reply.expand(scope), link_.name);
}

}  // namespace ordeal
