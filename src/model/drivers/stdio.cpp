#include <fmt/format.h>

#include "core/bytes.hpp"
#include "core/diagnostic.hpp"
#include "core/json_text.hpp"
#include "documents/body.hpp"
#include "drivers/driver.hpp"

namespace ordeal {
namespace {

// An adapter's way to say that it, not the code under test, has failed.
constexpr std::string_view adapter_error_type = "ordeal.adapter";

class StdioCodec : public Codec {
 public:
  explicit StdioCodec(ClientState& client) : client_(client) {}

  std::string encode(const Json& send) override {
    received_ = 0;
    const Json& method = send.is_object() ? member_or_null(send, "method") : send;
    const Json* params = member(send, "params");
    return fmt::format(R"({{"jsonrpc":"2.0","id":{},"method":{},"params":{}}})"
                       "\n",
                       ++id_, to_text(method), params != nullptr ? to_text(*params) : "{}");
  }

  std::optional<Reply> decode(std::string_view bytes) override {
    buffer_ += bytes;
    received_ += bytes.size();
    std::optional<Reply> reply;
    size_t done = 0;
    while (!reply) {
      const size_t end = buffer_.find('\n', std::max(done, searched_));
      if (end == std::string::npos) break;
      reply = read_line(std::string_view(buffer_).substr(done, end - done));
      done = end + 1;
    }
    buffer_.erase(0, done);
    searched_ = reply ? 0 : buffer_.size();
    if (reply || received_ <= max_reply_bytes) return reply;
    buffer_.clear();
    searched_ = 0;
    client_.notifications.clear();
    return Reply::failed(Failure::malformed, "stdout grew past the reply limit without an answer");
  }

  std::string take_answer() override { return std::exchange(answer_, {}); }

 private:
  static Reply broken(std::string_view line, std::string_view why) {
    return Reply::failed(Failure::malformed, fmt::format("{}: {}", why, first_characters(line, 200)));
  }

  std::optional<Reply> read_line(std::string_view line) {
    if (line.find_first_not_of(" \t\r") == std::string_view::npos) return std::nullopt;
    auto parsed = parse_as(Format::json, line);
    Json* message = parsed ? &parsed->value : nullptr;
    if (message == nullptr || !message->is_object()) {
      return broken(line, "stdout carries only JSON-RPC messages, one a line (print to stderr), but got");
    }
    const Json* id = member(*message, "id");
    if (message->contains("method") &&
        (id == nullptr || (!message->contains("result") && !message->contains("error")))) {
      take_request(std::move(*message));
      return std::nullopt;
    }
    if (id != nullptr && id->is_number_unsigned() && id->get<uint64_t>() > answered_ && id->get<uint64_t>() < id_) {
      return std::nullopt;  // late, for a request that was given up
    }
    const Json& error = member_or_null(*message, "error");
    // A server that could not read a request does not know its id.
    const bool is_unread = id != nullptr && id->is_null() && error.is_object();
    if (!is_unread && (id == nullptr || !same_value(*id, id_)))
      return broken(line, fmt::format("expected the id {}, but got", id_));
    answered_ = id_;
    if (error.is_object()) return read_error(error);
    Json* result = member(*message, "result");
    if (result == nullptr) return broken(line, "a reply needs a `result` or an `error` object, but got");
    Reply reply{object_of("value", std::move(*result)), Outcome(), RawJson{{"value"}, std::string(line), "result"}};
    if (Json* repeated = member(parsed->quirks, "duplicate_keys"))
      add_quirk(reply.value, "duplicate_keys", std::move(*repeated));
    return reply;
  }

  // ordeal has no methods. It says so to a request, or the service might wait for ever.
  void take_request(Json message) {
    if (const Json& id = member_or_null(message, "id"); !id.is_null()) {
      answer_ += fmt::format(R"({{"jsonrpc":"2.0","id":{},"error":{{"code":-32601,"message":"Method not found"}}}})"
                             "\n",
                             to_text(id));
    }
    message.erase("jsonrpc");
    message.erase("id");
    client_.notifications.push_back(std::move(message));
  }

  static Reply read_error(const Json& error) {
    const Json* type = member(member_or_null(error, "data"), "type");
    const Json& message = member_or_null(error, "message");
    if (type != nullptr && type->is_string() && string_of(*type) == adapter_error_type) {
      throw MachineryError("the adapter failed: " + to_plain_text(message));
    }
    return Reply::of_error(type != nullptr ? *type : member_or_null(error, "code"), message);
  }

  ClientState& client_;
  std::string buffer_;
  std::string answer_;
  size_t searched_ = 0;
  size_t received_ = 0;
  uint64_t id_ = 0;
  uint64_t answered_ = 0;
};

std::vector<SendProblem> check_stdio_send(const Json& send) {
  if (send.is_string() || member_or_null(send, "method").is_string()) return {};
  return {{"", R"(a stdio request is a method's name or {"method", "params"})"}};
}

}  // namespace

Driver stdio_driver() {
  return {
      .name = "stdio",
      .transport = Driver::Transport::pipes,
      .send_keys = {"method", "params"},
      .check = check_stdio_send,
      .make_codec = [](ClientState& client) -> std::unique_ptr<Codec> { return std::make_unique<StdioCodec>(client); },
      .notifies = true};
}

}  // namespace ordeal
