#pragma once

#include <optional>
#include <string>

#include "core/json.hpp"

// The frames of RFC 6455. Beast has them only behind a socket, and a link must also see which bytes a message was.
namespace ordeal {

struct WebSocketMessage {
  enum class Kind : uint8_t { text = 1, binary = 2, close = 8, ping = 9, pong = 10 };

  Kind kind = Kind::text;
  std::string payload;
  bool was_masked = false;

  bool is_heartbeat() const { return kind == Kind::ping || kind == Kind::pong; }
  // {"data"}, {"binary"} or {"closed": {"code", "reason"}}.
  Json to_json() const;
  // As one frame. A client must mask what it sends, and a server must not.
  std::string encode(bool masked) const;
};

// Cuts one direction of a WebSocket into messages, however its bytes and its frames are split.
class WebSocketReader {
 public:
  std::optional<WebSocketMessage> feed(std::string_view bytes);
  // After an error there are no more messages.
  const std::string& error() const { return error_; }
  // What has come of a message that is not whole.
  std::string unfinished() const { return (unfinished_ ? unfinished_->payload : "") + std::string(unread()); }
  // What has come and is not yet a frame.
  std::string_view unread() const { return std::string_view(buffer_).substr(start_); }

 private:
  struct Frame {
    bool is_last = true;
    uint8_t opcode = 0;
    bool is_masked = false;
    std::string payload;
  };
  std::optional<Frame> take_frame();

  std::string buffer_;
  size_t start_ = 0;
  std::optional<WebSocketMessage> unfinished_;
  std::string error_;
};

}  // namespace ordeal
