#pragma once

#include <functional>
#include <future>
#include <thread>

#include "io/call_trap.hpp"

namespace ordeal {

// Starts a program under a trap. A filter binds the thread that loads it and passes to that thread's children, so a
// thread is spent on each start, and the keeper itself stays free for the next program.
class TrappedThread {
 public:
  ~TrappedThread() { retire(); }

  // Returns once `launch` has run, with 0; or with the errno that kept it from running.
  int run(const CallTrap& trap, const std::function<void()>& launch);

 private:
  void retire();

  // The thread stays until the next start: a child that asks for PR_SET_PDEATHSIG would die with it.
  std::thread thread_;
  std::promise<void> dismissal_;
};

}  // namespace ordeal
