// An HTTP link: one call at a time on each connection, answered by the stub or by the real dependency.

#include <fnmatch.h>
#include <re2/re2.h>

#include "core/bytes.hpp"
#include "drivers/query_string.hpp"
#include "links/stub.hpp"

namespace ordeal {
namespace {

constexpr Duration longest_link_wait = std::chrono::minutes(5);

std::string path_of(const HttpMessage& request) { return request.target.substr(0, request.target.find('?')); }

CallRecord record_of(const HttpMessage& request) {
  const std::string path = path_of(request);
  const std::string_view query =
      std::string_view(request.target).substr(std::min(path.size() + 1, request.target.size()));
  std::string body = request.decoded_body().value_or(request.body);
  auto json = request.parse_body(body);
  CallRecord record{object_of("method", request.method)};
  append_member(record.value, "path", bytes_to_json(path));
  append_member(record.value, "query", parse_query(query));
  append_member(record.value, "headers", request.headers_to_json({"host", "user-agent", "expect"}));
  append_member(record.value, "body", json ? std::move(*json) : bytes_to_json(body));
  if (json) record.body_text = std::move(body);
  return record;
}

// The calls on one connection.
class HttpConversation {
 public:
  // `stub` is null if a real dependency stands behind the link.
  HttpConversation(LinkConnection& connection, LinkContext& context, const Stub* stub)
      : connection_(connection), context_(context), stub_(stub) {}

  void run() {
    while (const auto request = read_request()) {
      if (!answer(*request)) return;
    }
    // If the link has closed the connection itself, the rest of the call may have been on its way.
    const bool is_unfinished =
        connection_.caller.is_open() && reader_.received().find_first_not_of("\r\n") != std::string_view::npos;
    if (!reader_.error().empty() || is_unfinished) record_unreadable();
  }

 private:
  struct Response {
    std::optional<HttpMessage> message;  // empty if the dependency's bytes are no HTTP
    std::string wire;                    // as the dependency sent it
  };

  std::optional<HttpMessage> read_request() {
    reader_.begin(HttpReader::Kind::request);
    std::optional<HttpMessage> request = reader_.feed({});
    while (!request && reader_.error().empty()) {
      if (reader_.take_continue()) write("HTTP/1.1 100 Continue\r\n\r\n");
      const Stream::Read read = connection_.listen();
      if (read.status != Stream::Status::ok) break;
      request = reader_.feed(read.bytes);
    }
    return request;
  }

  // A call that cannot be read is still a call. Only a first line that is text is kept: other bytes, such as the start
  // of a TLS handshake, are new each time.
  void record_unreadable() {
    const std::string_view bytes = reader_.received();
    std::string line(bytes.substr(0, bytes.find_first_of("\r\n")));
    if (!std::ranges::all_of(line, [](char letter) { return letter >= ' ' && letter <= '~'; })) line = "<not text>";
    context_.receive(connection_, {line, "malformed", [&] { return CallRecord{object_of("malformed", line)}; }});
  }

  // False once the connection is to be closed.
  bool answer(const HttpMessage& request) {
    const std::string call = request.method + " " + path_of(request);
    const Stub::Answer* stubbed = stub_ != nullptr ? stub_->find(call) : nullptr;
    const LinkTrouble trouble = context_.receive(
        connection_, {call, stubbed != nullptr ? stubbed->route : request.method, [&] { return record_of(request); }});
    if (trouble.request == LinkTrouble::Request::swallow) connection_.hang();
    if (trouble.request != LinkTrouble::Request::deliver) return false;

    Response response;
    if (stub_ == nullptr) {
      connection_.awaits_dependency = true;
      response = forward(request);
      connection_.awaits_dependency = false;
    } else {
      response.message = stubbed != nullptr ? stubbed->response : error_response(404, "the stub has no route " + call);
    }
    if (trouble.answer == LinkTrouble::Answer::swallow) {
      connection_.hang();
      return false;
    }
    if (response.message) return deliver(request, std::move(response), trouble);
    // The side is to meet a broken reply as it would without the link.
    if (!response.wire.empty() && write(response.wire)) connection_.close_gently();
    return false;
  }

  Response forward(const HttpMessage& request) {
    const Deadline deadline = deadline_in(longest_link_wait);
    if (!upstream_ || upstream_->is_readable()) upstream_ = context_.connect_to_dependency(deadline);
    if (!upstream_ || upstream_->write(reader_.wire(), deadline) != Stream::Status::ok) return {};
    HttpReader reader;
    reader.begin(request.method == "HEAD" ? HttpReader::Kind::response_to_head : HttpReader::Kind::response);
    while (reader.error().empty()) {
      const Stream::Read read = upstream_->read(deadline);
      auto message = read.status == Stream::Status::ok ? reader.feed(read.bytes) : reader.feed_end();
      if (message) return {std::move(message), std::string(reader.wire())};
      if (read.status != Stream::Status::ok) break;
    }
    return {.wire = std::string(reader.received())};
  }

  bool deliver(const HttpMessage& request, Response response, const LinkTrouble& trouble) {
    HttpMessage& message = *response.message;
    const bool keep_alive = request.keep_alive && message.keep_alive;
    if (trouble.status != 0) message = error_response(trouble.status, "injected fault");
    if (trouble.answer == LinkTrouble::Answer::corrupt) corrupt_bytes(message.body);
    message.keep_alive = keep_alive;
    const bool is_untouched =
        !response.wire.empty() && trouble.status == 0 && trouble.answer == LinkTrouble::Answer::pass;
    std::string bytes = is_untouched ? std::move(response.wire) : message.to_response_bytes(request.method == "HEAD");

    const bool is_cut = trouble.answer == LinkTrouble::Answer::truncate;
    const size_t half = message.body.empty() ? bytes.size() / 2 : (message.body.size() + 1) / 2;
    if (is_cut) bytes.resize(bytes.size() - std::min(half, bytes.size()));
    if (trouble.delay > Duration::zero()) context_.timeline().sleep_for(trouble.delay);
    if (!write(bytes)) return false;
    if (keep_alive && !is_cut) return true;
    connection_.close_gently();
    return false;
  }

  bool write(std::string_view bytes) {
    return connection_.caller.write(bytes, deadline_in(longest_link_wait)) == Stream::Status::ok;
  }

  LinkConnection& connection_;
  LinkContext& context_;
  const Stub* stub_;
  HttpReader reader_;
  std::optional<Stream> upstream_;
};

class HttpLink : public LinkProtocol {
 public:
  explicit HttpLink(const Link& link) {
    if (!link.program && !link.to) stub_.emplace(link, *this);
  }

  void set_story(const Scope& scope) override {
    if (stub_) stub_->set_story(scope);
  }

  void serve(LinkConnection& connection, LinkContext& context) override {
    HttpConversation(connection, context, stub_ ? &*stub_ : nullptr).run();
  }

  // "POST /charge", "/items/*", "GET /items/{id}" or "*", against "METHOD /path".
  bool route_matches(std::string_view route, const std::string& call) const override {
    static const RE2 parameter(R"(\{\w*\})");
    std::string glob(route);
    if (glob.find('{') != std::string::npos) RE2::GlobalReplace(&glob, parameter, "+([!/])");
    if (glob.starts_with('/')) glob.insert(0, "+([! ]) ");
    if (glob != "*" && glob.find(' ') == std::string::npos) glob += " *";
    return fnmatch(glob.c_str(), call.c_str(), FNM_EXTMATCH) == 0;
  }

 private:
  std::optional<Stub> stub_;
};

}  // namespace

std::unique_ptr<LinkProtocol> make_http_link(const Link& link) { return std::make_unique<HttpLink>(link); }

}  // namespace ordeal
