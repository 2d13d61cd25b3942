// An HTTP link: one call at a time on each connection, answered by the stub or by the real dependency.

#include "core/bytes.hpp"
#include "core/diagnostic.hpp"
#include "core/json_text.hpp"
#include "drivers/query_string.hpp"
#include "links/proxy.hpp"

namespace ordeal {
namespace {

constexpr Duration longest_link_wait = std::chrono::minutes(5);

HttpMessage json_response(int status, const Json& body) {
  return {.status = status, .headers = {{"content-type", "application/json"}}, .body = to_text(body)};
}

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

struct Forwarded {
  HttpMessage response;
  std::string wire;
};

std::optional<Forwarded> forward(const Endpoint& target, const HttpMessage& request, std::string_view wire,
                                 std::optional<Stream>& upstream) {
  const Deadline deadline = deadline_in(longest_link_wait);
  if (!upstream || upstream->is_readable()) upstream = connect_to(target, deadline);
  if (!upstream || upstream->write(wire, deadline) != Stream::Status::ok) return std::nullopt;
  HttpReader reader;
  reader.begin(request.method == "HEAD" ? HttpReader::Kind::response_to_head : HttpReader::Kind::response);
  while (reader.error().empty()) {
    const Stream::Read read = upstream->read(deadline);
    auto response = read.status == Stream::Status::ok ? reader.feed(read.bytes) : reader.feed_end();
    if (response) return Forwarded{std::move(*response), std::string(reader.wire())};
    if (read.status != Stream::Status::ok) break;
  }
  return std::nullopt;
}

}  // namespace

void Proxy::fill_in_stub(const Scope& scope) {
  stub_replies_.clear();
  for (const Link::StubRoute& route : link_.stub)
    stub_replies_.push_back(stub_response(route.reply.expand(scope), link_.name));
}

const HttpMessage* Proxy::stub_for(const std::string& call, std::string& route) const {
  for (size_t at = 0; at < stub_replies_.size(); ++at) {
    if (!route_matches(link_.stub[at].route, call, link_.protocol)) continue;
    route = link_.stub[at].route;
    return &stub_replies_[at];
  }
  return nullptr;
}

void Proxy::serve_http(Connection& connection) {
  HttpReader reader;
  std::optional<Stream> upstream;
  while (true) {
    reader.begin(HttpReader::Kind::request);
    std::optional<HttpMessage> request = reader.feed({});
    while (!request) {
      if (reader.take_continue())
        connection.caller.write("HTTP/1.1 100 Continue\r\n\r\n", deadline_in(longest_link_wait));
      const Stream::Read read = reader.error().empty() ? listen_to(connection) : Stream::Read{Stream::Status::closed};
      if (read.status != Stream::Status::ok) return;
      request = reader.feed(read.bytes);
    }
    if (!answer_http(connection, *request, reader.wire(), upstream)) return;
  }
}

bool Proxy::answer_http(Connection& connection, const HttpMessage& request, std::string_view wire,
                        std::optional<Stream>& upstream) {
  const size_t question = std::min(request.target.find('?'), request.target.size());
  const std::string path = request.target.substr(0, question);
  const std::string call = request.method + " " + path;
  std::string route = request.method;
  const HttpMessage* stub = stub_for(call, route);
  const LinkTrouble fate = receive(connection, call, route, [&] {
    std::string body = request.decoded_body().value_or(request.body);
    auto json = request.parse_body(body);
    Json record = object_of("method", request.method);
    append_member(record, "path", bytes_to_json(path));
    append_member(record, "query",
                  parse_query(std::string_view(request.target).substr(std::min(question + 1, request.target.size()))));
    append_member(record, "headers", request.headers_to_json({"host", "user-agent", "expect"}));
    append_member(record, "body", json ? std::move(*json) : bytes_to_json(body));
    if (json) raw_bodies_.push_back({{"effects", link_.name, recorded_.size(), "body"}, std::move(body)});
    return record;
  });
  if (fate.request == LinkTrouble::Request::swallow) hang(connection);
  if (fate.request != LinkTrouble::Request::deliver) return false;

  std::optional<Forwarded> answer;
  if (link_.program || link_.to) {
    connection.forwarded = true;
    answer = forward(target_, request, wire, upstream);
    connection.forwarded = false;
  } else {
    answer = {stub != nullptr ? *stub : json_response(404, object_of("error", "the stub has no route " + call))};
  }
  if (fate.answer == LinkTrouble::Answer::swallow) hang(connection);
  if (!answer || fate.answer == LinkTrouble::Answer::swallow) return false;

  HttpMessage& response = answer->response;
  const bool keep_alive = request.keep_alive && response.keep_alive;
  if (fate.status != 0) response = json_response(fate.status, object_of("error", "injected fault"));
  if (fate.answer == LinkTrouble::Answer::corrupt) corrupt_bytes(response.body);
  response.keep_alive = keep_alive;
  const bool untouched = !answer->wire.empty() && fate.status == 0 && fate.answer == LinkTrouble::Answer::pass;
  std::string bytes = untouched ? std::move(answer->wire) : response.to_response_bytes(request.method == "HEAD");
  const bool cut = fate.answer == LinkTrouble::Answer::truncate;
  if (cut)
    bytes.resize(bytes.size() -
                 std::min(response.body.empty() ? bytes.size() / 2 : (response.body.size() + 1) / 2, bytes.size()));
  if (fate.delay > Duration::zero()) timeline_.sleep_for(fate.delay);
  if (connection.caller.write(bytes, deadline_in(longest_link_wait)) != Stream::Status::ok) return false;
  if (cut || !keep_alive) close_gently(connection);
  return !cut && keep_alive;
}

}  // namespace ordeal
