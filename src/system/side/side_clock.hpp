#pragma once

#include "side/stack.hpp"

namespace ordeal {

// Skips the time in which nothing on one side would happen.
class SideClock {
 public:
  explicit SideClock(Stack& stack) : stack_(stack) {}

  bool can_skip() const { return stack_.own().instruments().follows_skips(); }
  void skip_waits(bool wanted);

  void begin_story() { skipped_earlier_ = stack_.timeline().skipped(); }
  // Since its story began.
  Duration skipped() const { return stack_.timeline().skipped() - skipped_earlier_; }

  void pass(Duration duration);

 private:
  bool skip_if_idle(Deadline limit, Duration least);

  Stack& stack_;
  Duration skipped_earlier_{};
};

}  // namespace ordeal
