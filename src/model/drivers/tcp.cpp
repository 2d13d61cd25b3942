#include <re2/re2.h>

#include "core/bytes.hpp"
#include "core/json_text.hpp"
#include "drivers/driver.hpp"

namespace ordeal {
namespace {

// Latin-1, so that a reply need not be UTF-8 to be matched.
std::unique_ptr<RE2> compile_ending(const std::string& pattern) {
  RE2::Options options(RE2::Latin1);
  options.set_log_errors(false);
  return std::make_unique<RE2>("(?:" + pattern + ")\\z", options);
}

class TcpCodec : public Codec {
 public:
  std::string encode(const Json& send) override {
    const Json* ending = member(send, "ends_with");
    const std::string pattern = ending != nullptr ? to_plain_text(*ending) : "\n";
    auto& compiled = endings_[pattern];
    if (!compiled) compiled = compile_ending(pattern);
    ending_ = compiled.get();
    return json_to_bytes(member_or_null(send, "text"));
  }

  std::optional<Reply> decode(std::string_view bytes) override {
    buffer_ += bytes;
    if (buffer_.size() > max_reply_bytes) {
      return Reply::failed(Failure::malformed, "the reply is past the limit, and `ends_with` has not matched");
    }
    return RE2::PartialMatch(buffer_, *ending_) ? take_reply() : std::nullopt;
  }

  std::optional<Reply> decode_end() override { return buffer_.empty() ? std::nullopt : take_reply(); }
  bool keeps_connection() const override { return buffer_.empty(); }

 private:
  std::optional<Reply> take_reply() { return Reply{object_of("value", bytes_to_json(std::exchange(buffer_, {})))}; }

  std::map<std::string, std::unique_ptr<RE2>> endings_;
  const RE2* ending_ = nullptr;
  std::string buffer_;
};

std::vector<SendProblem> check_tcp_send(const Json& send) {
  if (member(send, "text") == nullptr) return {{"", R"(a TCP request is {"text", "ends_with"})"}};
  const Json* ending = member(send, "ends_with");
  if (ending == nullptr) return {};
  if (!ending->is_string()) return {{"ends_with", "`ends_with` must be a regular expression"}};
  const auto compiled = compile_ending(string_of(*ending));
  if (!compiled->ok()) return {{"ends_with", "bad regular expression: " + compiled->error()}};
  return {};
}

}  // namespace

Driver tcp_driver() {
  return {.name = "tcp",
          .send_keys = {"text", "ends_with"},
          .check = check_tcp_send,
          .make_codec = [](ClientState& /*client*/) -> std::unique_ptr<Codec> { return std::make_unique<TcpCodec>(); }};
}

}  // namespace ordeal
