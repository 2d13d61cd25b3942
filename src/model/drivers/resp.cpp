#include "drivers/driver.hpp"
#include "drivers/resp_message.hpp"

namespace ordeal {
namespace {

class RespCodec : public Codec {
 public:
  std::string encode(const Json& send) override { return encode_resp_command(send); }

  std::optional<Reply> decode(std::string_view bytes) override {
    if (const auto frame = reader_.feed(bytes)) return resp_to_reply(*frame);
    if (reader_.error().empty()) return std::nullopt;
    return Reply::failed(Failure::malformed, "bad RESP reply: " + reader_.error());
  }

  bool keeps_connection() const override { return reader_.error().empty(); }

 private:
  RespReader reader_;
};

std::vector<SendProblem> check_resp_send(const Json& send) {
  if ((send.is_array() && !send.empty()) || (send.is_string() && string_of(send).starts_with("{{"))) return {};
  return {{"", R"(a RESP command is a list of words, such as ["GET", "k"])"}};
}

}  // namespace

Driver resp_driver() {
  return {.name = "resp",
          .check = check_resp_send,
          .make_codec = [](ClientState& /*client*/) -> std::unique_ptr<Codec> { return std::make_unique<RespCodec>(); },
          .ping = Json::array({"PING"}),
          .probes_apart = true};
}

}  // namespace ordeal
