#include "replay/likeness.hpp"

#include "compare/text_parts.hpp"
#include "compare/times.hpp"
#include "judge/judge.hpp"

namespace ordeal {
namespace {

// Sides that run together agree on the time of day, often with no rule. Runs that are `lag` apart do not.
bool differs_by_clock_alone(const Mismatch& mismatch, Duration lag) {
  constexpr double rounding = 2;
  const auto are_close_times = [&](const PerSide<Json>& values) {
    const auto first = read_time(values.old_side);
    const auto second = read_time(values.new_side);
    return first && second && first->format == second->format &&
           std::abs(second->after(first->seconds)) <= to_seconds(lag) + rounding;
  };
  if (!mismatch.differs_in_value_only()) return false;
  const auto& [mine, theirs] = mismatch.values;
  if (!mine->is_string()) return are_close_times({*mine, *theirs});
  const auto parts = differing_parts({string_of(*mine), string_of(*theirs)}, [](auto& /*word*/) { return false; });
  return parts && !parts->empty() && std::ranges::all_of(*parts, are_close_times, &TextPart::values);
}

bool has_differed_at(const Trace& trace, const Mismatch& mismatch) {
  const auto* seen = trace.ended<Mismatched>();
  return seen != nullptr && std::ranges::count(seen->mismatches, mismatch.general_path, &Mismatch::general_path) > 0;
}

Step side_by_side(const Step& own, Role role, const Step& of_old) {
  Step step = own;
  step.event.expect = nullptr;
  step.observations = {of_old.observations.old_side, own.observations[role]};
  step.programs = {of_old.programs.old_side, own.programs[role]};
  step.leeway = std::max(own.leeway, of_old.leeway) + std::chrono::abs(of_old.time - own.time);
  step.interruption.reset();
  step.lone_argument.reset();
  return step;
}

}  // namespace

Distance distance_between(const Plan& plan, const PlayOptions& options, const Trace& seen, Role role,
                          const Trace& other) {
  Story so_far = seen.story.with_events({});
  Judge judge(plan, so_far, seen.recording.vars, {other.recording.masks.old_side, seen.recording.masks[role]},
              {std::nullopt, options.learned, options.known});
  Distance distance;
  for (size_t at = 0; at < std::min(seen.recording.steps.size(), other.recording.steps.size()); ++at) {
    const Step& own = seen.recording.steps[at];
    const Step& of_old = other.recording.steps[at];
    while (so_far.events.size() < own.number) so_far.events.push_back(seen.story.events[so_far.events.size()]);
    // The step is skipped on both sides if either lacks a value.
    const bool lacked_value = own.skipped && (!own.lone_argument || own.lone_argument->known_on != role);
    if (lacked_value != of_old.skipped) return {distance.decisive + 1, distance.all + 1};
    if (own.skipped) continue;
    const Step step = side_by_side(own, role, of_old);
    if (at == 0) {
      judge.take_start(step);
      continue;
    }
    const Ruling ruling = judge.consider(step);
    if (!ruling.end) continue;
    const auto* mismatched = std::get_if<Mismatched>(&*ruling.end);
    // After an accepted difference that parts the sides, nothing can be compared.
    if (mismatched == nullptr) break;
    for (const Mismatch& mismatch : mismatched->mismatches) {
      if (differs_by_clock_alone(mismatch, step.leeway) && !has_differed_at(seen, mismatch)) continue;
      distance.decisive += mismatch.decisive ? 1 : 0;
      ++distance.all;
    }
  }
  return distance;
}

}  // namespace ordeal
