#pragma once

#include <exception>
#include <list>

#include "io/ports.hpp"
#include "links/interceptor.hpp"
#include "links/recorder.hpp"

namespace ordeal {

// Stands between one side and one dependency. It listens and keeps the connections; what flows on them is for the
// protocol to read, for the interceptor to trouble, and for the recorder to keep.
class Proxy : private LinkContext {
 public:
  Proxy(const Link& link, std::unique_ptr<LinkProtocol> protocol, Timeline& timeline);

  const Link& link() const { return link_; }
  Endpoint front() const { return {.port = port_.number()}; }
  // Past the faults and the record.
  Endpoint direct() const { return direct_port_ ? Endpoint{.port = direct_port_->number()} : target_; }

  void forward_to(Endpoint target) { target_ = std::move(target); }
  void set_story(const Scope& scope) { protocol_->set_story(scope); }

  // `owner` stands for the fault. A later trouble replaces an earlier one.
  void start_trouble(const void* owner, const LinkTrouble& trouble, const Aim& aim, std::shared_ptr<bool> felt);
  void end_trouble(const void* owner);
  // Whether there were any.
  bool drop_connections();
  // Whether a real dependency owes a reply.
  bool awaits_dependency() const;

  // Calls are recorded only between these two. The second throws what went wrong in the proxy meanwhile.
  void start_recording();
  void collect(Observation& observation);
  // Starts again with the calls that are waiting to be read. Gives whether none was missed meanwhile.
  bool resume_recording();
  // With every call in it that has arrived by now.
  Recorder& recorder();

 private:
  struct Entrance {
    Entrance(Proxy& proxy, int port, bool direct);

    Listener listener;
    Task task;
  };

  LinkTrouble receive(const LinkConnection& connection, const LinkCall& call) override;
  bool is_black_hole() const override { return interceptor_.always(LinkTrouble::Request::swallow); }
  std::optional<Stream> connect_to_dependency(Deadline deadline) override;
  Timeline& timeline() override { return timeline_; }

  void admit(Stream caller, bool direct);
  void keep_error_of(const std::function<void()>& work);
  void wait_for_quiet();
  void catch_up();

  const Link& link_;
  Timeline& timeline_;
  std::unique_ptr<LinkProtocol> protocol_;
  Interceptor interceptor_{*protocol_};
  Recorder recorder_{link_, *protocol_};

  Port port_{Port::For::ordeal};
  std::optional<Port> direct_port_;
  Endpoint target_;

  bool was_ever_called_ = false;
  Deadline last_call_;
  Duration time_to_react_{};  // owed to a caller whose connection was reset when a fault ended
  std::exception_ptr error_;

  // Last, so that their tasks end first.
  std::list<LinkConnection> connections_;
  std::optional<Entrance> entrance_;  // empty while a fault refuses connections
  std::optional<Entrance> direct_entrance_;
};

}  // namespace ordeal
