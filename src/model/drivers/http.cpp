#include <fmt/format.h>
#include <re2/re2.h>

#include "core/bytes.hpp"
#include "core/json_text.hpp"
#include "drivers/cookies.hpp"
#include "drivers/driver.hpp"
#include "drivers/http_message.hpp"

namespace ordeal {
namespace {

using HeaderList = std::vector<std::pair<std::string, std::string>>;

std::string encode_form(const Json& fields) {
  if (!fields.is_object()) return to_plain_text(fields);
  std::string text;
  const auto add = [&](const std::string& name, const Json& value) {
    text.append(text.empty() ? "" : "&").append(percent_encode(name)).append("=");
    text += percent_encode(json_to_bytes(value));
  };
  for (const auto& [name, value] : fields.items()) {
    if (!value.is_array()) add(name, value);
    for (size_t at = 0; value.is_array() && at < value.size(); ++at) add(name, value[at]);
  }
  return text;
}

// What a plan spells out may hold a space or an accent, which no request line can.
std::string encode_target(std::string_view path) {
  std::string target;
  for (const char letter : path) {
    const auto byte = static_cast<unsigned char>(letter);
    target += byte <= ' ' || byte >= 0x7f ? percent_encode({&letter, 1}) : std::string(1, letter);
  }
  return target;
}

void set_header(HeaderList& headers, const std::string& name, const Json& value) {
  std::erase_if(headers, [lower = to_lower(name)](const auto& header) { return to_lower(header.first) == lower; });
  if (!value.is_null()) headers.emplace_back(name, json_to_bytes(value));
}

void set_headers(HeaderList& headers, const Json& more) {
  if (!more.is_object()) return;
  for (const auto& [name, value] : more.items()) set_header(headers, name, value);
}

class HttpCodec : public Codec {
 public:
  explicit HttpCodec(ClientState& client) : client_(client) {}

  std::string encode(const Json& send) override {
    const auto [method, target] = request_line(send);
    path_ = target.substr(0, target.find('?'));
    HeaderList headers{{"Host", client_.host}};
    std::optional<std::string> body;
    if (const Json* json = member(send, "body")) {
      body = to_text(*json);
      headers.emplace_back("Content-Type", "application/json");
    } else if (const Json* form = member(send, "form")) {
      body = encode_form(*form);
      headers.emplace_back("Content-Type", "application/x-www-form-urlencoded");
    } else if (const Json* text = member(send, "text")) {
      body = json_to_bytes(*text);
      headers.emplace_back("Content-Type", "text/plain; charset=utf-8");
    } else if (method == "POST" || method == "PUT" || method == "PATCH") {
      body = "";
    }
    if (body) headers.emplace_back("Content-Length", std::to_string(body->size()));
    if (std::string cookies = cookies_for(client_, path_); !cookies.empty()) headers.emplace_back("Cookie", cookies);
    set_headers(headers, client_.headers);
    set_headers(headers, member_or_null(send, "headers"));

    std::string bytes = fmt::format("{} {} HTTP/1.1\r\n", method, target);
    for (const auto& [name, value] : headers) bytes.append(name).append(": ").append(value).append("\r\n");
    reader_.begin(method == "HEAD" ? HttpReader::Kind::response_to_head : HttpReader::Kind::response);
    return bytes.append("\r\n").append(body.value_or(""));
  }

  std::optional<Reply> decode(std::string_view bytes) override { return to_reply(reader_.feed(bytes)); }
  std::optional<Reply> decode_end() override { return to_reply(reader_.feed_end()); }
  bool keeps_connection() const override { return keep_alive_; }

 private:
  static std::pair<std::string, std::string> request_line(const Json& send) {
    if (!send.is_object()) {
      const std::string line = to_plain_text(send);
      const size_t space = line.find(' ');
      return {line.substr(0, space), encode_target(line.substr(space + 1))};
    }
    const Json* method = member(send, "method");
    std::string target = encode_target(to_plain_text(member_or_null(send, "path")));
    if (const Json* query = member(send, "query"); query != nullptr && !query->empty()) {
      target += (target.find('?') == std::string::npos ? "?" : "&") + encode_target(encode_form(*query));
    }
    return {method != nullptr ? to_plain_text(*method) : "GET", target};
  }

  std::optional<Reply> to_reply(const std::optional<HttpMessage>& message) {
    keep_alive_ = message && message->keep_alive && message->status != 101 && !reader_.has_extra_bytes();
    if (!reader_.error().empty()) return Reply::failed(Failure::malformed, "bad HTTP reply: " + reader_.error());
    if (!message) return std::nullopt;
    auto body = message->decoded_body();
    if (!body) return Reply::failed(Failure::malformed, "the compressed body is broken or too large");
    for (const auto& [name, value] : message->headers) {
      if (name == "set-cookie") store_cookie(client_, value, path_);
    }
    Reply reply{.outcome = Outcome::of_status(message->status)};
    append_member(reply.value, "status", message->status);
    append_member(reply.value, "headers", message->headers_to_json({"date", "server"}));
    auto json = message->parse_body(*body);
    append_member(reply.value, "body", json ? std::move(*json) : bytes_to_json(*body));
    if (json) reply.raw = RawJson{{"body"}, std::move(*body)};
    return reply;
  }

  ClientState& client_;
  HttpReader reader_;
  std::string path_;
  bool keep_alive_ = true;
};

std::vector<SendProblem> check_http_send(const Json& send) {
  static const RE2 line(R"((?s)\{\{.*|[A-Z-]+ (/|\*|\{\{|https?://).*)");
  static const RE2 path(R"((?s)(/|\*|\{\{|https?://).*)");
  if (send.is_string() && RE2::FullMatch(string_of(send), line)) return {};
  if (!send.is_object()) return {{"", R"(an HTTP request is "METHOD /path" or {"method", "path", ...})"}};
  std::vector<SendProblem> problems;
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
      .check = check_http_send,
      .escape_for =
          [](std::string_view key) {
            if (key.empty() || key == "path") return Escape::url;
            return key == "headers" || key == "method" ? Escape::header : Escape::none;
          },
      .make_codec = [](ClientState& client) -> std::unique_ptr<Codec> { return std::make_unique<HttpCodec>(client); }};
}

}  // namespace ordeal
