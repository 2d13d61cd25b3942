#include "io/timeline.hpp"

#include <utility>

namespace ordeal {
namespace {

// Most replies come sooner than this, and are spared a look at the service.
constexpr Duration first_look = std::chrono::milliseconds(3);
constexpr Duration eager_look = std::chrono::microseconds(400);
constexpr Duration look_after_a_jump = std::chrono::microseconds(50);
constexpr Duration rarest_look = std::chrono::milliseconds(5);

// A service that ticks ten times a second would take minutes to sit out a day. So after this many jumps the rest of
// a wait is crossed in strides, and timers fire late, as on a machine that was suspended.
constexpr size_t most_exact_jumps = 2000;
constexpr int most_strides = 500;

}  // namespace

void Timeline::advance(Duration by) {
  skipped_ += by;
  advanced_.notify();
}

bool Timeline::wait(Deadline moment, const std::function<bool(Deadline)>& arrives) {
  if (!skipper_) return arrives(to_real(moment));
  const Duration stride = (moment - now()) / most_strides;
  size_t jumps = 0;
  for (Duration pause = expects_waits_ ? eager_look : first_look;
       !arrives(std::min(to_real(moment), deadline_in(pause)));) {
    if (now() >= moment) return false;
    const Deadline limit = sleepers_.empty() ? moment : std::min(moment, *sleepers_.begin());
    const bool jumped = skipper_(limit, jumps < most_exact_jumps ? Duration() : stride);
    jumps += jumped ? 1 : 0;
    pause = jumped ? look_after_a_jump : std::min(pause + pause / 2, rarest_look);
  }
  return true;
}

void Timeline::pass(Duration duration) {
  const bool expected = std::exchange(expects_waits_, true);
  wait(now() + duration, [](Deadline until) { return Signal().wait(until); });
  expects_waits_ = expected;
}

void Timeline::sleep_for(Duration duration) {
  const Deadline moment = now() + duration;
  const auto leave = [&](const Deadline* own) { sleepers_.erase(sleepers_.find(*own)); };
  const std::unique_ptr<const Deadline, decltype(leave)> registration(&*sleepers_.insert(moment), leave);
  while (now() < moment) advanced_.wait(to_real(moment));
}

}  // namespace ordeal
