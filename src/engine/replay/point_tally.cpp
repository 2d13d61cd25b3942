#include "replay/point_tally.hpp"

#include "search/points.hpp"

namespace ordeal {
namespace {

std::string name_of_swept(const Fault& fault, const CallPoint& point) { return fault.name + ": " + point.describe(); }

}  // namespace

void PointTally::on_step(const Step& step, const Ruling& /*ruling*/) {
  if (step.skipped || step.number == 0 || !step.event.is_operation() || !player_.runs(Role::new_side)) return;
  if (!step.overlap) return step.faults.empty() ? list_points(step) : count_sweeps(step);
  if (step.overlap->lane == 0) {
    hold_ = step.event.overlap->hold;
    return;
  }
  const Interleaving& seen = step.observations.new_side.interleaving;
  if (hold_ && seen.was_held && !seen.was_abandoned) ++holds_[step.overlap->other][hold_->describe()];
}

void PointTally::count_sweeps(const Step& step) {
  const std::vector<MadeCall>& calls = step.observations.new_side.own_calls;
  const auto hit = std::ranges::find_if(calls, &MadeCall::was_hit);
  const Fault& fault = *plan_.find_fault(step.faults.front());
  if (hit == calls.end() || step.faults.size() > 1 || !fault.sweeps) return;
  ++sweeps_[step.event.name][name_of_swept(fault, points_of({calls.begin(), hit + 1}).back())];
}

void PointTally::list_points(const Step& step) {
  const Operation& operation = *plan_.find_operation(step.event.name);
  for (const CallPoint& point : searched_points(step.observations.new_side.own_calls)) {
    for (const bool is_of_reply : {false, true}) {
      if (plan_.overlaps && !operation.uses_stream()) holds_[operation.name][Hold{point, is_of_reply}.describe()];
    }
    for (const Fault& fault : plan_.faults) {
      if (can_sweep(fault, point)) sweeps_[operation.name][name_of_swept(fault, point)];
    }
  }
}

void PointTally::write_to(Trace& trace) {
  trace.tally.hold_points = std::move(holds_);
  trace.tally.swept_calls = std::move(sweeps_);
}

}  // namespace ordeal
