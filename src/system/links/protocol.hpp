#pragma once

#include <functional>
#include <memory>

#include "faults/levers.hpp"
#include "io/timeline.hpp"
#include "links/connection.hpp"
#include "plan/plan.hpp"

namespace ordeal {

// A call as `.effects` holds it.
struct CallRecord {
  Json value;
  std::optional<std::string> body_text;  // what its `body` was parsed from, for `literal` rules
  bool is_piece = false;                 // it is bytes, which go on from those of the record before
};

// One call that a protocol has read.
struct LinkCall {
  std::string text;  // what routes are matched against
  std::string kind;  // the call with its particulars left out, for the search
  // Asked only if the call is recorded, since it may have to parse a body.
  std::function<CallRecord()> record;
  std::string full_text;  // if not empty, routes are matched against this too
  bool can_raise_error = true;
};

// What the proxy does for a protocol.
class LinkContext {
 public:
  virtual ~LinkContext() = default;

  // Records the call, and says what the fault in force does to it.
  virtual LinkTrouble receive(const LinkConnection& connection, const LinkCall& call) = 0;
  // What a fault that stops every call does to a connection that has not made one yet.
  virtual LinkTrouble::Request receive_greeting(const LinkConnection& connection) = 0;
  // Whether a fault swallows all traffic, also what answers no call.
  virtual bool is_black_hole() const = 0;
  // Empty if the dependency does not accept.
  virtual std::optional<Stream> connect_to_dependency(Deadline deadline) = 0;
  // Waits for as long as the trouble keeps a reply back.
  virtual void keep_back(const LinkConnection& connection, const LinkTrouble& trouble) = 0;
  // For the run's summary: something that went wrong alike on both sides would not show otherwise.
  virtual void remark(const std::string& text) = 0;
};

// All that a link knows of its protocol: where calls begin and end, how they are named, and how to damage a reply.
class LinkProtocol {
 public:
  virtual ~LinkProtocol() = default;

  // Before each story, for what depends on its vars and seed.
  virtual void set_story(const Scope& /*scope*/) {}
  // What it holds now is what `restore` returns it to.
  virtual void remember() {}
  virtual void restore() {}
  // Until either end closes the connection.
  virtual void serve(LinkConnection& connection, LinkContext& context) = 0;
  virtual bool route_matches(std::string_view route, const std::string& call) const = 0;
  bool matches(std::string_view route, const LinkCall& call) const {
    return route_matches(route, call.text) || (!call.full_text.empty() && route_matches(route, call.full_text));
  }
  // It has no messages, so how its bytes were cut into reads means nothing.
  virtual bool is_byte_stream() const { return false; }
};

std::unique_ptr<LinkProtocol> make_link_protocol(const Link& link, const Backend& backend);

std::unique_ptr<LinkProtocol> make_http_link(const Link& link, const Backend& backend);
std::unique_ptr<LinkProtocol> make_postgres_link();
std::unique_ptr<LinkProtocol> make_smtp_link(const Backend& backend);
std::unique_ptr<LinkProtocol> make_resp_link();
std::unique_ptr<LinkProtocol> make_tcp_link();

// As the server's end. False, with a remark, if the caller will not have it.
bool accept_tls(LinkConnection& connection, LinkContext& context);

// As `fnmatch` does it, but for any bytes: that would stop at a zero byte.
bool glob_matches(std::string glob, std::string bytes, int flags);

// Whatever their case.
bool any_line_matches(const std::string& glob, std::string_view lines);

// Damages a body so that neither a parser nor a checksum accepts it. Its length stays, and ASCII stays ASCII.
void corrupt_bytes(std::span<char> body);

}  // namespace ordeal
