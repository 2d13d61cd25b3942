#pragma once

#include <set>

#include "io/loop.hpp"

namespace ordeal {

// One side's time: real time, plus what has been skipped. ordeal's own deadlines for that side are kept on it, so
// that a reply is late, or a delay over, exactly when it would have been in real time.
class Timeline {
 public:
  // Moves the time on, to `limit` at most, if nothing would happen meanwhile. With `least`, timers that are due
  // sooner are not stopped for. False if the side is busy.
  using Skipper = std::function<bool(Deadline limit, Duration least)>;

  Deadline now() const { return Clock::now() + skipped_; }
  Duration skipped() const { return skipped_; }
  Deadline to_real(Deadline moment) const { return moment - skipped_; }
  // Without one, this is real time.
  void skip_with(Skipper skipper) { skipper_ = std::move(skipper); }
  bool can_skip() const { return skipper_ != nullptr; }
  // While a fault is likely to leave the side waiting, it is looked at sooner.
  void expect_waits(bool likely) { expects_waits_ = likely; }
  // For the skipper.
  void advance(Duration by);

  // For whoever drives the story: these skip what they can.
  // `arrives` waits until a real deadline, and says whether the wait is over. False if `moment` came first.
  bool wait(Deadline moment, const std::function<bool(Deadline)>& arrives);
  void pass(Duration duration);

  // For work in the background, which follows the time and never moves it.
  void sleep_for(Duration duration);

 private:
  Duration skipped_{};
  Skipper skipper_;
  bool expects_waits_ = false;
  std::multiset<Deadline> sleepers_;
  Signal advanced_;
};

}  // namespace ordeal
