#pragma once

#include <string>

#include "core/observation.hpp"

namespace ordeal {

// Cuts a stream into RESP2 or RESP3 values, however its bytes are split.
class RespReader {
 public:
  // A command may also be a line of words, as typed into a terminal.
  enum class Takes { values, commands };
  explicit RespReader(Takes takes = Takes::values) : takes_(takes) {}

  // Gives the bytes of the next whole value, which stay valid until the next call.
  std::optional<std::string_view> feed(std::string_view bytes);
  // What has come and is not yet a value.
  std::string_view unread() const { return std::string_view(buffer_).substr(start_); }
  const std::string& error() const { return error_; }

 private:
  bool scan_one();

  Takes takes_;
  std::string buffer_;
  size_t start_ = 0;
  size_t scanned_ = 0;
  int64_t wanted_ = 0;  // values still to come before the current one is whole
  std::string error_;
};

// One value from `RespReader` as {value} or {error}, with `attributes` if it has any. A map is a flat list, as RESP2
// would send it.
Reply resp_to_reply(std::string_view frame);
// False for a push, unless it confirms that command, whose name is in lower case: SUBSCRIBE has no other reply.
bool is_resp_reply(std::string_view frame, std::string_view command);
// The words of a command that is a line. One with quotes in it stays a single word.
Json inline_command_words(std::string_view line);
// Nested lists are spliced in.
std::string encode_resp_command(const Json& words);

}  // namespace ordeal
