#pragma once

#include "links/protocol.hpp"

namespace ordeal {

// The messages of a protocol whose two directions flow at once, and whose replies come in the order of the calls.
class Framing {
 public:
  // Takes the next bytes of one direction, and gives the messages that are whole by now.
  using Splitter = std::function<std::vector<std::string>(std::string_view bytes)>;

  virtual ~Framing() = default;

  virtual Splitter make_call_splitter() const = 0;
  virtual Splitter make_reply_splitter() const { return make_call_splitter(); }
  // Empty for what is no call, such as a heartbeat. That passes as it is.
  virtual std::optional<LinkCall> read_call(const std::string& message) const = 0;
  // False for what the dependency says by itself, while the reply to a call of that kind is owed.
  virtual bool is_reply(const std::string& /*message*/, const std::string& /*call_kind*/) const { return true; }
  // If not, a reply belongs to the latest call.
  virtual bool answers_every_call() const = 0;
  virtual void corrupt(std::string& reply) const = 0;
};

// Bytes that were read before the relay began.
struct ReadAhead {
  std::string calls;
  std::string replies;
};

// Joins a connection to one of the dependency's, until either closes.
void relay(const Framing& framing, LinkConnection& connection, LinkContext& context, Stream upstream,
           const ReadAhead& ahead = {});

// A link that is one relay for each connection.
class RelayedProtocol : public LinkProtocol, public Framing {
 public:
  void serve(LinkConnection& connection, LinkContext& context) final;
  bool answers_every_call() const final { return !is_byte_stream(); }
};

}  // namespace ordeal
