#pragma once

#include <linux/seccomp.h>
#include <poll.h>

#include <functional>
#include <mutex>
#include <optional>
#include <thread>

#include "io/call_trap.hpp"

namespace ordeal {

// Answers the calls that the disk filter stops. It has a thread of its own, because a service must not stand
// still whenever its job's loop does.
class Supervisor {
 public:
  // Gives the errno that the call fails with, or 0 to let it run. It must not throw.
  using Judge = std::function<int(const seccomp_notif& call)>;

  explicit Supervisor(Judge judge);
  Supervisor(const Supervisor&) = delete;
  Supervisor& operator=(const Supervisor&) = delete;
  ~Supervisor();

  // For any number of programs.
  CallTrap trap() const { return {filter_, mailbox_.get()}; }
  // How many calls have been answered; empty while one waits. A stopped caller looks asleep, so a service has been
  // idle only between two readings that are the same number.
  std::optional<uint64_t> calls_answered();

 private:
  std::vector<pollfd> sources() const;
  void serve();
  void answer(int listener) const;

  Judge judge_;
  int filter_;
  Descriptor mailbox_;
  Descriptor inbox_;  // its other end
  std::mutex mutex_;  // held while a call is answered, and for changes to these two
  std::vector<Descriptor> listeners_;
  uint64_t calls_answered_ = 0;
  std::thread thread_;
};

}  // namespace ordeal
