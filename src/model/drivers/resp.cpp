#include <deque>

#include "core/bytes.hpp"
#include "core/json_text.hpp"
#include "drivers/driver.hpp"
#include "drivers/resp_message.hpp"

namespace ordeal {
namespace {

class RespCodec : public Codec {
 public:
  explicit RespCodec(ClientState& client) : client_(client) {}

  std::string encode(const Json& send) override {
    const std::string name = send.is_array() && !send.empty() ? to_lower(to_plain_text(send.front())) : "";
    if (name == "hello" && send.size() > 1 && to_plain_text(send[1]) == "3") client_.may_get_pushes = true;
    asked_.push_back(name);
    return encode_resp_command(send);
  }

  std::optional<Reply> decode(std::string_view bytes) override {
    decode_unasked(bytes);
    if (replies_.empty()) {
      if (reader_.error().empty()) return std::nullopt;
      return Reply::failed(Failure::malformed, "bad RESP reply: " + reader_.error());
    }
    Reply reply = std::move(replies_.front());
    replies_.pop_front();
    if (!asked_.empty()) asked_.pop_front();
    return reply;
  }

  // In RESP2 a message looks like a reply, and so waits for the next command.
  void decode_unasked(std::string_view bytes) override {
    for (auto frame = reader_.feed(bytes); frame; frame = reader_.feed({})) {
      Reply reply = resp_to_reply(*frame);
      if (is_resp_reply(*frame, replies_.size() < asked_.size() ? asked_[replies_.size()] : "")) {
        replies_.push_back(std::move(reply));
      } else {
        client_.may_get_pushes = true;
        client_.add_notification(std::move(reply.value));
      }
    }
  }

  bool keeps_connection() const override { return reader_.error().empty() || !replies_.empty(); }

 private:
  ClientState& client_;
  RespReader reader_;
  std::deque<std::string> asked_;  // the names of the commands whose replies are not yet taken
  std::deque<Reply> replies_;
};

std::vector<SendProblem> check_resp_send(const Json& send) {
  if ((send.is_array() && !send.empty()) || (send.is_string() && string_of(send).starts_with("{{"))) return {};
  return {{"", R"(a RESP command is a list of words, such as ["GET", "k"])"}};
}

}  // namespace

Driver resp_driver() {
  return {
      .name = "resp",
      .check = check_resp_send,
      .make_codec = [](ClientState& client) -> std::unique_ptr<Codec> { return std::make_unique<RespCodec>(client); },
      .ping = Json::array({"PING"}),
      .probes_apart = true,
      .notifies = true};
}

}  // namespace ordeal
