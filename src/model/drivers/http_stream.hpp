#pragma once

#include "drivers/http_call.hpp"
#include "drivers/http_reader.hpp"
#include "drivers/websocket.hpp"

namespace ordeal {

// A request whose connection stays open: server-sent events, a chunked body or a WebSocket. It sees bytes, never
// sockets.
class HttpStream {
 public:
  HttpStream(const Json& send, ClientState& client);

  // These give the bytes to write. `encode_message` is empty if the stream does not go that way.
  const std::string& opening() const { return call_.bytes(); }
  std::optional<std::string> encode_message(const Json& message) const;
  // Empty if the only way to close it is to hang up.
  std::optional<std::string> encode_close();
  // What the protocol owes for the bytes so far, such as a pong.
  std::string take_answer() { return std::exchange(answer_, {}); }

  void feed(std::string_view bytes);
  void feed_end();

  // To the opening request. It is there with the head, unless the stream is refused: then with the whole response.
  const std::optional<Reply>& reply() const { return reply_; }
  Reply time_out() const;
  // Nothing more will come.
  bool has_ended() const { return has_ended_; }

  // The whole ones since the last call. The last may say how the stream closed.
  // A body that only its connection ends looks whole even after a crash, so that has to be told.
  Json take_messages(bool was_server_stopped = false);
  // What had come after those, as {"unfinished"}; null if nothing had.
  const Json& unfinished() const { return unfinished_; }
  // Grows with every message, but not with a heartbeat of a WebSocket.
  size_t progress() const { return progress_; }

 private:
  void read_response(std::optional<HttpMessage> whole);
  void read_frames(std::string_view bytes);
  void add_bytes(size_t count);
  void end(Json last_message);
  bool is_accepted(const HttpMessage& head) const;
  void cut_body();
  void look_at_unfinished_frames();

  HttpCall call_;
  bool is_websocket_;
  bool is_duplex_;
  HttpReader reader_;
  WebSocketReader frames_;
  std::optional<Reply> reply_;
  HttpMessage response_;  // once it is accepted; its body holds what is not yet a message
  size_t cut_off_ = 0;    // of a compressed body, which can only be decoded from its start
  Json messages_ = Json::array();
  Json unfinished_;
  size_t held_bytes_ = 0;
  size_t progress_ = 0;
  std::string answer_;
  Decoded::End coding_end_ = Decoded::End::whole;
  bool is_at_start_ = true;
  bool was_ended_by_closing_ = false;
  bool has_sent_close_ = false;
  bool has_ended_ = false;
};

}  // namespace ordeal
