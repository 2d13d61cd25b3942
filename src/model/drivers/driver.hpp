#pragma once

#include <map>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "core/observation.hpp"

namespace ordeal {

// A longer reply is `malformed`, so that an endless one costs bounded memory.
constexpr size_t max_reply_bytes = size_t{8} << 20U;

// How a template's value is made safe for where it lands.
enum class Escape { none, url, header, shell };

// What a side's connections share during one story.
struct ClientState {
  std::string host;  // "host:port"
  Json headers;
  struct Cookie {
    std::string name;
    std::string value;
    std::string path;
  };
  std::vector<Cookie> cookies;
  Json notifications = Json::array();
};

// One connection's protocol. It sees bytes, never sockets.
class Codec {
 public:
  virtual ~Codec() = default;
  virtual std::string encode(const Json& send) = 0;
  // Takes more bytes, or none, and gives the reply once it is whole.
  virtual std::optional<Reply> decode(std::string_view bytes) = 0;
  // The peer closed: a reply, if that is how it ends.
  virtual std::optional<Reply> decode_end() { return std::nullopt; }
  // What the protocol itself must send in answer to the bytes that were decoded, such as a pong or the next step of a
  // handshake. It is asked after every `decode`.
  virtual std::string take_answer() { return {}; }
  virtual bool keeps_connection() const { return true; }
};

// Something wrong with a `send`; `key` is empty when it is the whole of it.
struct SendProblem {
  std::string key;
  std::string message;
};

struct Driver {
  enum class Transport { socket, pipes, command };

  std::string name;
  Transport transport = Transport::socket;
  std::vector<std::string> send_keys;
  std::vector<SendProblem> (*check)(const Json& send) = nullptr;
  Escape (*escape_for)(std::string_view key) = nullptr;  // null: nothing is escaped
  std::unique_ptr<Codec> (*make_codec)(ClientState& client) = nullptr;
  Json ping;  // if not null, a side is ready when this succeeds
  // Commands change what the connection means (MULTI, SELECT), so probes get one of their own.
  bool probes_apart = false;
};

const Driver* find_driver(std::string_view name);
std::vector<std::string> driver_names();

Driver http_driver();
Driver stdio_driver();
Driver resp_driver();
Driver tcp_driver();
Driver exec_driver();

}  // namespace ordeal
