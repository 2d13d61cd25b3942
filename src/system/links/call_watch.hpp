#pragma once

#include <map>

#include "core/overlap.hpp"
#include "links/protocol.hpp"

namespace ordeal {

// The calls that a side makes during one operation or one overlap, on all of its links. It can hold one of them.
//
// A call does not say which request it was made for. While only one of the two operations can move, that is plain.
// When both can, it is taken from the connection, which is only a guess, and so serves only to draw the overlap.
class CallWatch {
 public:
  explicit CallWatch(const Overlap& overlap = {}) : hold_(overlap.hold), leader_(overlap.leader) {}

  // For the links. `meet` returns once the call may go on, and says whether its reply is to be held.
  bool meet(const std::string& link, const LinkProtocol& protocol, const LinkCall& call, const LinkConnection& on);
  void note_hit() { calls_.at(latest_lane_).back().was_hit = true; }
  void hold_reply(const LinkConnection& on);

  void begin(size_t lane) { is_running_.at(lane) = true; }
  void end(size_t lane, const std::string& outcome);
  // Null while nothing is held.
  const LinkConnection* held_connection() const { return held_on_; }
  // Whether the service has stopped waiting for the held call.
  bool is_hold_abandoned() const;
  // Of the other operation.
  void note_waiting(bool is_for_lock);
  void release();

  std::vector<MadeCall> take_calls(size_t lane) { return std::move(calls_.at(lane)); }
  Interleaving take_interleaving() { return std::move(interleaving_); }

  Signal changed;  // by a hold or an end

 private:
  size_t lane_of(const LinkConnection& connection);
  void wait_for_release(const LinkConnection& on);
  void add_line(size_t lane, std::string text, bool is_call);

  std::optional<Hold> hold_;  // until its call has come
  size_t leader_;
  std::array<bool, 2> is_running_{};
  std::map<const LinkConnection*, size_t> lanes_;
  size_t latest_lane_ = 0;

  const LinkConnection* held_on_ = nullptr;
  Deadline held_since_;
  bool is_released_ = false;
  Signal released_;

  std::array<std::vector<MadeCall>, 2> calls_;
  Interleaving interleaving_;
};

}  // namespace ordeal
