// A link to a server that speaks RESP, such as Redis. A call is a command.

#include <fnmatch.h>

#include "core/bytes.hpp"
#include "drivers/exec.hpp"
#include "drivers/resp_message.hpp"
#include "links/relay.hpp"

namespace ordeal {
namespace {

class RespLink : public RelayedProtocol {
 public:
  // "SET" or "SET user:*".
  bool route_matches(std::string_view route, const std::string& call) const override {
    const std::string glob(route);
    return fnmatch(glob.c_str(), call.c_str(), FNM_CASEFOLD) == 0 ||
           fnmatch((glob + " *").c_str(), call.c_str(), FNM_CASEFOLD) == 0;
  }

  // What is not RESP after all, such as an inline command, passes as it comes.
  Splitter make_splitter() const override {
    return [reader = RespReader()](std::string_view bytes) mutable {
      std::vector<std::string> messages;
      if (!reader.error().empty()) return std::vector{std::string(bytes)};
      for (auto frame = reader.feed(bytes); frame; frame = reader.feed({})) messages.emplace_back(*frame);
      if (!reader.error().empty()) messages.emplace_back(reader.unread());
      return messages;
    };
  }

  LinkCall read_call(const std::string& message) const override {
    const bool is_command = message.starts_with('*') && RespReader().feed(message);
    Json words = is_command ? member_or_null(resp_to_reply(message).value, "value") : bytes_to_json(message);
    std::string text;
    for (const std::string& word : to_words(words)) text.append(text.empty() ? "" : " ").append(word);
    return {text, to_lower(text.substr(0, text.find(' '))), [words = std::move(words)] { return CallRecord{words}; }};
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
