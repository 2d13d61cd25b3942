#include <fmt/format.h>
#include <re2/re2.h>

#include "documents/body.hpp"
#include "drivers/http_call.hpp"
#include "drivers/http_reader.hpp"

namespace ordeal {
namespace {

class HttpCodec : public Codec {
 public:
  explicit HttpCodec(ClientState& client) : client_(client) {}

  std::string encode(const Json& send) override {
    call_.emplace(send, client_);
    has_no_body_ = may_overrun_ = false;
    size_at_halfway_.reset();
    reader_.begin(call_->method() == "HEAD" ? HttpReader::Kind::response_to_head : HttpReader::Kind::response);
    return call_->bytes();
  }

  std::optional<Reply> decode(std::string_view bytes) override { return to_reply(reader_.feed(bytes)); }
  std::optional<Reply> decode_end() override { return to_reply(reader_.feed_end()); }

  void pass_halfway() override {
    if (!size_at_halfway_) size_at_halfway_ = reader_.so_far() != nullptr ? reader_.so_far()->body.size() : 0;
  }

  Reply time_out() override {
    const HttpMessage* so_far = reader_.so_far();
    if (so_far == nullptr) return Reply::failed(Failure::timeout);
    Reply reply = call_->unfinished(Failure::timeout, *so_far);
    // Only what is compared counts as growth. A heartbeat that is a comment does not.
    HttpMessage at_halfway = *so_far;
    at_halfway.body.resize(size_at_halfway_.value_or(so_far->body.size()));
    const Json earlier = call_->unfinished(Failure::timeout, at_halfway).value;
    const char* part = reply.value.contains("document") ? "document" : "body";
    if (!same_value(member_or_null(earlier, part), member_or_null(reply.value, part)))
      add_quirk(reply.value, std::string(still_arriving_quirk), true);
    return reply;
  }

  bool keeps_connection() const override { return keep_alive_; }
  bool speaks_unasked() const override { return false; }

  Repeat may_repeat() const override {
    if (!reader_.received().empty()) return Repeat::never;
    const std::string& method = call_->method();
    return method == "GET" || method == "HEAD" || method == "OPTIONS" ? Repeat::always : Repeat::if_unread;
  }

  bool may_overrun() const override { return may_overrun_; }

  void check_overrun(Reply& reply, std::string_view later) override {
    if (!has_no_body_) return;
    // A farewell, such as a 408, is no body.
    const std::string extra = std::string(reader_.extra_bytes()).append(later);
    if (!extra.empty() && !extra.starts_with("HTTP/1.")) add_quirk(reply.value, "stray_body", true);
  }

 private:
  std::optional<Reply> to_reply(const std::optional<HttpMessage>& message) {
    // Servers such as uvicorn close the connection after a 500 without saying so, and the next request would race that.
    keep_alive_ = message && message->keep_alive && message->status != 101 && message->status != 500 &&
                  reader_.extra_bytes().empty();
    if (!reader_.error().empty()) {
      const std::string why = "bad HTTP reply: " + reader_.error();
      const HttpMessage* so_far = reader_.so_far();
      return so_far != nullptr ? call_->unfinished(Failure::malformed, *so_far, why)
                               : Reply::failed(Failure::malformed, why);
    }
    if (!message) return std::nullopt;
    has_no_body_ = call_->method() == "HEAD" || message->status == 204 || message->status == 304;
    const std::string length = message->header_text("content-length");
    const bool announces_body = (!length.empty() && length != "0") || message->header("transfer-encoding") != nullptr;
    // Looking costs the connection, and a plain 204 is too common for that.
    may_overrun_ = has_no_body_ && (message->status != 204 || announces_body);
    return call_->reply_to(*message);
  }

  ClientState& client_;
  HttpReader reader_;
  std::optional<HttpCall> call_;
  std::optional<size_t> size_at_halfway_;
  bool keep_alive_ = true;
  bool has_no_body_ = false;
  bool may_overrun_ = false;
};

std::vector<SendProblem> check_stream_keys(const Json& send) {
  std::vector<SendProblem> problems;
  for (const char* key : {"websocket", "duplex", "close"}) {
    if (const Json* flag = member(send, key); flag != nullptr && *flag != true)
      problems.push_back({key, fmt::format("`{}` must be true, or left out", key)});
  }
  if ((send.contains("message") || send.contains("close")) && send.size() > 1)
    problems.push_back({"", "`message` and `close` each stand alone"});
  if (send.contains("websocket") &&
      send.count("duplex") + send.count("body") + send.count("form") + send.count("text") > 0)
    problems.push_back({"websocket", "a WebSocket opens with no body; send a `message` afterwards"});
  return problems;
}

std::vector<SendProblem> check_http_send(const Json& send) {
  static const RE2 line(R"((?s)\{\{.*|[A-Z-]+ (/|\*|\{\{|https?://).*)");
  static const RE2 path(R"((?s)(/|\*|\{\{|https?://).*)");
  if (send.is_string() && RE2::FullMatch(string_of(send), line)) return {};
  if (!send.is_object()) return {{"", R"(an HTTP request is "METHOD /path" or {"method", "path", ...})"}};
  std::vector<SendProblem> problems = check_stream_keys(send);
  if (send.contains("message") || send.contains("close")) return problems;
  const Json* target = member(send, "path");
  if (target == nullptr) {
    problems.push_back({"", "an HTTP request needs a `path`"});
  } else if (!target->is_string() || !RE2::FullMatch(string_of(*target), path)) {
    problems.push_back({"path", "`path` must be text that starts with /"});
  }
  if (const Json* method = member(send, "method"); method != nullptr && !method->is_string()) {
    problems.push_back({"method", "`method` must be text"});
  }
  for (const char* key : {"headers", "query", "form"}) {
    const Json* value = member(send, key);
    if (value != nullptr && !value->is_object() && !value->is_string()) {
      problems.push_back({key, fmt::format("`{}` must be an object", key)});
    }
  }
  if (send.count("body") + send.count("form") + send.count("text") > 1) {
    problems.push_back({"", "only one of `body`, `form` and `text` may be given"});
  }
  return problems;
}

}  // namespace

Driver http_driver() {
  return {
      .name = "http",
      .send_keys = {"method", "path", "query", "headers", "body", "form", "text"},
      .stream_keys = {"websocket", "duplex", "message", "close"},
      .check = check_http_send,
      .escape_for =
          [](std::string_view key) {
            if (key.empty() || key == "path") return Escape::url;
            return key == "headers" || key == "method" ? Escape::header : Escape::none;
          },
      .make_codec = [](ClientState& client) -> std::unique_ptr<Codec> { return std::make_unique<HttpCodec>(client); }};
}

}  // namespace ordeal
