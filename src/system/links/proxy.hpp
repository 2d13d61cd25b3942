#pragma once

#include <list>

#include "core/observation.hpp"
#include "drivers/http_message.hpp"
#include "io/ports.hpp"
#include "io/stream.hpp"
#include "io/timeline.hpp"
#include "plan/plan.hpp"

namespace ordeal {

// "POST /charge", "/items/*", "GET /items/{id}" or "*" against "METHOD /path"; for RESP, "SET" or "SET user:*".
bool route_matches(std::string_view pattern, const std::string& call, Link::Protocol protocol);

// Stands between one side and one dependency: injects faults, records calls, and answers for a stub.
class Proxy {
 public:
  Proxy(const Link& link, Timeline& timeline);

  const Link& link() const { return link_; }
  Endpoint front() const { return {.port = port_.number()}; }
  // Past the faults and the record.
  Endpoint direct() const { return direct_port_ ? Endpoint{.port = direct_port_->number()} : target_; }
  void forward_to(Endpoint target) { target_ = std::move(target); }
  void fill_in_stub(const Scope& scope);

  // `owner` stands for the fault. A later trouble replaces an earlier one.
  void start_trouble(const void* owner, const LinkTrouble& trouble, const Aim& aim, std::shared_ptr<bool> felt);
  void end_trouble(const void* owner);
  // Whether there were any.
  bool drop_connections();
  // Whether a real dependency owes a reply.
  bool awaits_dependency() const;

  // Calls are recorded only between these two.
  void start_recording();
  void collect(Observation& observation);

 private:
  struct Connection {
    explicit Connection(Stream stream) : caller(std::move(stream)) {}
    Stream caller;
    bool direct = false;
    bool listening = true;   // for the caller's next bytes
    bool hanging = false;    // something on it was swallowed
    bool forwarded = false;  // the dependency owes it a reply
    std::optional<Task> task;
  };
  struct Trouble {
    const void* owner;
    LinkTrouble what;
    Aim aim;
    std::shared_ptr<bool> felt;
  };
  struct Entrance {
    Entrance(Proxy& proxy, int port, bool direct);
    Listener listener;
    Task task;
  };

  // proxy.cpp
  void admit(Stream caller, bool direct);
  // Decides a call's fate and records it. `kind` is the call with its particulars left out.
  LinkTrouble receive(Connection& connection, const std::string& call, const std::string& kind,
                      const std::function<Json()>& describe);
  static Stream::Read listen_to(Connection& connection);
  static void hang(Connection& connection);
  static void close_gently(Connection& connection);
  void catch_up();

  // proxy_http.cpp
  void serve_http(Connection& connection);
  bool answer_http(Connection& connection, const HttpMessage& request, std::string_view wire,
                   std::optional<Stream>& upstream);
  const HttpMessage* stub_for(const std::string& call, std::string& route) const;

  // proxy_relay.cpp
  class Relay;
  void serve_relay(Connection& connection);

  const Link& link_;
  Timeline& timeline_;
  Port port_{Port::For::ordeal};
  std::optional<Port> direct_port_;
  Endpoint target_;
  std::vector<HttpMessage> stub_replies_;
  std::optional<Trouble> trouble_;

  bool recording_ = false;
  bool ever_called_ = false;
  Json recorded_ = Json::array();
  std::vector<RawJson> raw_bodies_;
  size_t recorded_bytes_ = 0;
  std::vector<std::string> calls_;
  Deadline last_activity_;
  Duration extra_settle_{};

  std::list<Connection> connections_;
  std::optional<Entrance> entrance_;
  std::optional<Entrance> direct_entrance_;
};

// Damages a body so that neither a parser nor a checksum accepts it. Its length stays, and ASCII stays ASCII.
void corrupt_bytes(std::span<char> body);

}  // namespace ordeal
