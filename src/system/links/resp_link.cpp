// A link to a server that speaks RESP, such as Redis. A call is a command.

#include <fnmatch.h>

#include "core/bytes.hpp"
#include "drivers/exec.hpp"
#include "drivers/resp_message.hpp"
#include "links/relay.hpp"

namespace ordeal {
namespace {

// What is not RESP after all passes as it comes.
Framing::Splitter make_splitter(RespReader::Takes takes) {
  return [reader = RespReader(takes)](std::string_view bytes) mutable {
    std::vector<std::string> messages;
    if (!reader.error().empty()) return std::vector{std::string(bytes)};
    for (auto frame = reader.feed(bytes); frame; frame = reader.feed({})) messages.emplace_back(*frame);
    if (!reader.error().empty()) messages.emplace_back(reader.unread());
    return messages;
  };
}

class RespLink : public RelayedProtocol {
 public:
  // "SET" or "SET user:*".
  bool route_matches(std::string_view route, const std::string& call) const override {
    const std::string glob(route);
    return glob_matches(glob, call, FNM_CASEFOLD) || glob_matches(glob + " *", call, FNM_CASEFOLD);
  }

  Splitter make_call_splitter() const override { return make_splitter(RespReader::Takes::commands); }
  Splitter make_reply_splitter() const override { return make_splitter(RespReader::Takes::values); }

  std::optional<LinkCall> read_call(const std::string& message) const override {
    const bool is_list = message.starts_with('*') && RespReader().feed(message);
    Json recorded = is_list ? member_or_null(resp_to_reply(message).value, "value") : bytes_to_json(message);
    const Json words = is_list ? recorded : inline_command_words(message);
    if (words.empty()) return std::nullopt;  // a server does not answer an empty line
    std::string text;
    for (const std::string& word : to_words(words)) text.append(text.empty() ? "" : " ").append(word);
    return LinkCall{text, to_lower(text.substr(0, text.find(' '))),
                    [recorded = std::move(recorded)] { return CallRecord{recorded}; }};
  }

  bool is_reply(const std::string& message, const std::string& call_kind) const override {
    const bool may_be_push = (message.starts_with('>') || message.starts_with('|')) && RespReader().feed(message);
    return !may_be_push || is_resp_reply(message, call_kind);
  }

  // The last value's content changes, and no length does.
  void corrupt(std::string& reply) const override {
    if (reply.size() < 4) return;
    const size_t end = reply.size() - 2;
    const size_t line = reply.rfind("\r\n", end - 1);
    const size_t begin = line == std::string::npos ? 0 : line + 2;
    if (begin == end || std::string_view("$*%~_").find(reply[begin]) != std::string_view::npos) return;
    char& last = reply[end - 1];
    if (std::isdigit(static_cast<unsigned char>(last)) != 0) {
      last = static_cast<char>(last ^ 1);
    } else {
      corrupt_bytes({&last, 1});
    }
  }
};

}  // namespace

std::unique_ptr<LinkProtocol> make_resp_link() { return std::make_unique<RespLink>(); }

}  // namespace ordeal
