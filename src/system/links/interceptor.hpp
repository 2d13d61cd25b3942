#pragma once

#include "links/call_watch.hpp"

namespace ordeal {

// The fault that is in force on one link, and which calls it hits or a watch holds.
class Interceptor {
 public:
  Interceptor(const Link& link, const LinkProtocol& protocol) : link_(link), protocol_(protocol) {}

  // `owner` stands for the fault. `felt` is set once it has hit a call.
  void start(const void* owner, const LinkTrouble& trouble, const Aim& aim, std::shared_ptr<bool> felt) {
    fault_ = InForce{owner, trouble, aim, {}, std::move(felt)};
  }
  void end() { fault_.reset(); }
  // Null while there is no fault.
  const void* owner() const { return fault_ ? fault_->owner : nullptr; }

  // It sees the service's own calls from now on. Null for none.
  void watch_with(std::shared_ptr<CallWatch> watch) { watch_ = std::move(watch); }

  // What happens to this call. It waits for as long as the call is held.
  LinkTrouble intercept(const LinkCall& call, const LinkConnection& connection) {
    const std::shared_ptr<CallWatch> watch = connection.origin.worker == 0 ? watch_ : nullptr;
    const bool holds_reply = watch && watch->meet(link_.name, protocol_, call, connection);
    const bool is_hit = takes_turn(call, connection.origin);
    if (is_hit) mark_felt();
    if (is_hit && watch) watch->note_hit();
    LinkTrouble trouble = is_hit ? fault_->trouble : LinkTrouble();
    trouble.holds_reply = holds_reply;
    return trouble;
  }

  void hold_reply(const LinkConnection& connection) {
    if (const std::shared_ptr<CallWatch> watch = watch_) watch->hold_reply(connection);
  }

  // Whether it does this to every call, so that it can be done to whole connections.
  bool always(LinkTrouble::Request request) const {
    return fault_ && !fault_->aim.is_narrowed() && fault_->trouble.request == request;
  }

  void mark_felt() { *fault_->felt = true; }

 private:
  struct InForce {
    const void* owner;
    LinkTrouble trouble;
    Aim aim;
    std::map<size_t, Aim> turns_left;  // by worker
    std::shared_ptr<bool> felt;
  };

  // The service and each worker count for themselves, so that one that polls cannot use up what is meant for another.
  bool takes_turn(const LinkCall& call, const Origin& origin) {
    const bool is_aimed_here = fault_ && (fault_->aim.match.empty() || protocol_.matches(fault_->aim.match, call));
    if (!is_aimed_here || (!call.can_raise_error && !fault_->trouble.sql_state.empty())) return false;
    if (fault_->aim.spares_workers && origin.worker > 0) return false;
    return fault_->turns_left.try_emplace(origin.worker, fault_->aim).first->second.take_turn();
  }

  const Link& link_;
  const LinkProtocol& protocol_;
  std::shared_ptr<CallWatch> watch_;  // a held call may outlast its overlap by a moment
  std::optional<InForce> fault_;
};

}  // namespace ordeal
