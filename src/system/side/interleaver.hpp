#pragma once

#include "side/stack.hpp"

namespace ordeal {

// Runs the two operations of an overlap on one side, and decides when the one that is held may go on.
class Interleaver {
 public:
  struct Lane {
    std::function<Reply()> perform;
    std::optional<Duration> usual_time;  // the longest that it has taken alone, if it has run yet
  };

  Interleaver(Stack& stack, const Overlap& overlap, std::array<Lane, 2> lanes);

  Overlapped run(Duration longest_hold);

 private:
  void run_lane(size_t lane);
  void let_other_run(const Task& other, Duration longest_hold);
  bool waits_for_lock();
  bool is_all_asleep();

  Stack& stack_;
  const Overlap& overlap_;
  std::array<Lane, 2> lanes_;
  std::shared_ptr<CallWatch> watch_;
  Overlapped result_;
};

}  // namespace ordeal
