#pragma once

#include "drivers/driver.hpp"
#include "io/stream.hpp"
#include "io/timeline.hpp"

namespace ordeal {

// ordeal's connections to one service, by name, each with its codec.
class Client {
 public:
  Client(const Driver& driver, Endpoint endpoint, Timeline& timeline);

  // For the stdio driver: the one connection, whatever name is asked for.
  void attach_pipes(Stream to_service, Stream from_service);
  // Whether the service has read nothing of what it was sent over its pipes.
  bool was_never_heard() const;
  const Endpoint& endpoint() const { return endpoint_; }
  bool connect(const std::string& connection, Deadline deadline);
  void disconnect();
  void forget_story();

  // Sends them all, then reads one reply for each. After a failure there are no more replies.
  std::vector<Reply> exchange(std::span<const Json> sends, const std::string& connection, Duration timeout);

  // Takes the notifications that the service has sent since its last reply.
  void read_notifications();

  ClientState state;

 private:
  struct Connection {
    Stream in;
    std::optional<Stream> out;  // if it is not the same
    std::unique_ptr<Codec> codec;
    bool has_answered = false;

    Stream::Status write(std::string_view bytes, Deadline deadline) { return (out ? *out : in).write(bytes, deadline); }
  };

  Connection* open(const std::string& name, Deadline deadline);
  std::optional<Reply> decode(Connection& connection, std::string_view bytes, Deadline moment);
  void write_answer(Connection& connection, Deadline moment);
  Reply read_reply(Connection& connection, Deadline moment);
  std::vector<Reply> exchange_on(Connection& connection, std::span<const Json> sends, Deadline moment);

  const Driver* driver_;
  Endpoint endpoint_;
  Timeline& timeline_;
  std::map<std::string, Connection> connections_;
  size_t bytes_sent_ = 0;
  bool ever_answered_ = false;
};

}  // namespace ordeal
