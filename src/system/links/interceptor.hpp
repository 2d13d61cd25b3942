#pragma once

#include "links/protocol.hpp"

namespace ordeal {

// The fault that is in force on one link, and which calls it hits.
class Interceptor {
 public:
  explicit Interceptor(const LinkProtocol& protocol) : protocol_(protocol) {}

  // `owner` stands for the fault. `felt` is set once it has hit a call.
  void start(const void* owner, const LinkTrouble& trouble, const Aim& aim, std::shared_ptr<bool> felt) {
    fault_ = InForce{owner, trouble, aim, {}, std::move(felt)};
  }
  void end() { fault_.reset(); }
  // Null while there is no fault.
  const void* owner() const { return fault_ ? fault_->owner : nullptr; }

  // What happens to this call. The service and each worker count for themselves, so that one that polls cannot use up
  // what is meant for another.
  LinkTrouble intercept(const LinkCall& call, const Origin& origin) {
    const bool is_aimed_here = fault_ && (fault_->aim.match.empty() || protocol_.matches(fault_->aim.match, call));
    if (!is_aimed_here || (!call.can_raise_error && !fault_->trouble.sql_state.empty())) return {};
    if (!fault_->turns_left.try_emplace(origin.worker, fault_->aim).first->second.take_turn()) return {};
    mark_felt();
    return fault_->trouble;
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

  const LinkProtocol& protocol_;
  std::optional<InForce> fault_;
};

}  // namespace ordeal
