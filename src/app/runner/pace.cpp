#include "runner/pace.hpp"

#include <algorithm>
#include <utility>

namespace ordeal {
namespace {

constexpr size_t most_jobs_for_each_core = 6;
constexpr size_t most_default_jobs = 128;
constexpr Duration between_readings = std::chrono::milliseconds(150);
constexpr Duration longest_between_readings = std::chrono::milliseconds(1500);
constexpr Duration calm_for_another_job = std::chrono::seconds(30);
// Shares of the cores' time.
constexpr double somewhat_idle = 0.15;
constexpr double mostly_idle = 0.5;

}  // namespace

Pace::Pace(size_t fixed, size_t cores)
    : cores_(cores),
      is_fixed_(fixed > 0),
      most_(is_fixed_ ? fixed : std::min(cores * most_jobs_for_each_core, most_default_jobs)),
      ceiling_(most_),
      jobs_(is_fixed_ ? fixed : std::min(cores, most_)) {}

// One more job costs a start. The dearer that is, the longer the cores must have been idle to make it worth while.
bool Pace::wants_reading(Deadline now, Duration start_time) const {
  const Duration interval = start_time == Duration()
                                ? longest_between_readings
                                : std::clamp(start_time, between_readings, longest_between_readings);
  return !is_fixed_ && (!last_reading_ || now - last_reading_->at >= interval);
}

void Pace::adapt(const Reading& reading) {
  const std::optional<Reading> before = std::exchange(last_reading_, reading);
  if (is_fixed_ || !before) return;
  if (ceiling_ < most_ && reading.at - calm_since_ >= calm_for_another_job) {
    calm_since_ = reading.at;
    ++ceiling_;
    // One job can keep several cores busy, so idle time alone would never bring back a job for each core.
    if (jobs_ < cores_) ++jobs_;
  }
  const double idle_share =
      to_seconds(reading.idle - before->idle) / to_seconds(reading.at - before->at) / static_cast<double>(cores_);
  if (idle_share > somewhat_idle) jobs_ = std::min(ceiling_, jobs_ + (idle_share > mostly_idle ? cores_ : 1));
}

void Pace::back_off(Deadline now) {
  if (is_fixed_) return;
  jobs_ = std::max<size_t>(1, jobs_ / 2);
  ceiling_ = std::max(jobs_, ceiling_ * 2 / 3);
  calm_since_ = now;
}

}  // namespace ordeal
