#include "campaign/pace.hpp"

#include <algorithm>

#include "io/process_table.hpp"

namespace ordeal {
namespace {

constexpr size_t most_jobs_for_each_core = 6;
constexpr size_t most_default_jobs = 128;
constexpr Duration pace_interval = std::chrono::milliseconds(150);

}  // namespace

Pace::Pace(size_t fixed)
    : cores_(usable_cores()),
      is_fixed_(fixed > 0),
      most_(is_fixed_ ? fixed : std::min(cores_ * most_jobs_for_each_core, most_default_jobs)),
      jobs_(is_fixed_ ? fixed : std::min(cores_, most_)) {
  resume();
}

void Pace::resume() {
  since_ = Clock::now();
  if (!is_fixed_) idle_then_ = idle_core_time();
}

void Pace::adapt() {
  const Duration elapsed = Clock::now() - since_;
  if (is_fixed_ || elapsed < pace_interval) return;
  const Duration before = idle_then_;
  resume();
  const double idle_cores = to_seconds(idle_then_ - before) / to_seconds(elapsed);
  const double idle_share = idle_cores / static_cast<double>(cores_);
  if (idle_share > 0.15) jobs_ = std::min(most_, jobs_ + (idle_share > 0.5 ? cores_ : 1));
}

void Pace::back_off() {
  if (is_fixed_) return;
  jobs_ = std::max<size_t>(1, jobs_ / 2);
  most_ = std::max(jobs_, std::max<size_t>(most_ * 2 / 3, 1));
}

}  // namespace ordeal
