// A crash in the middle of an operation. The sides make different system calls, so only new is killed at the
// story's crash point. Old runs the operation to its end, which gives the two states that new may come back in.

#include <fmt/format.h>

#include "core/diagnostic.hpp"
#include "replay/lockstep.hpp"

namespace ordeal {
namespace {

constexpr size_t most_crash_points = 1000;

Observation state_of(Observation observation) {
  observation.value.erase("outcome");
  observation.value.erase("effects");
  return observation;
}

}  // namespace

Observation Lockstep::ask_old_for_state() {
  Observation observation;
  for (const Probe& probe : plan_.probes) {
    if (probe.at.front() == PathStep("state")) observers_.old_side->ask(observation, probe, true);
  }
  return observation;
}

bool Lockstep::aim_crash() {
  const auto& faults = active_.faults();
  const auto fault = std::ranges::find_if(faults, [](const Fault* one) { return one->kind->interrupts; });
  // A side that another fault holds down runs no operation to interrupt.
  if (fault == faults.end() || crash_ || std::ranges::count_if(faults, &Fault::silences_side) > 1) return false;
  crash_ = Crash{.fault = *fault};
  const Events& events = trace_.story.events;
  const auto start = std::find_if(events.rbegin(), events.rend(), [&](const Event& event) {
    return event.kind == Event::Kind::fault && event.name == (*fault)->name;
  });
  // A side that runs alone has no states to be held to, so it finishes the operation, as old does.
  if (options_.only || !with_probes_ || start == events.rend()) return true;
  const Json& at = member_or_null(start->args, "at");
  if (!at.is_number_integer() || at < 0)
    throw MachineryError(fmt::format("the fault `{}` cannot start: `at` must be a whole number", (*fault)->name));
  crash_->start = static_cast<size_t>(events.rend() - start) - 1;
  crash_->allowed.push_back(ask_old_for_state());
  stage_.side(Role::new_side).set_crash_point(**fault, at.get<size_t>());
  return true;
}

void Lockstep::finish_crash() {
  for_each_side([&](Role role) {
    if (role == Role::old_side && !crash_->allowed.empty()) crash_->allowed.push_back(ask_old_for_state());
    if (stage_.side(role).crash_now(*crash_->fault)) crash_->was_midway = true;
  });
}

bool Lockstep::came_back_whole(const Step& step) const {
  const Observation& seen = step.observations.new_side;
  return !seen.outcome.is(Failure::start) && std::ranges::any_of(crash_->allowed, [&](const Observation& allowed) {
    Step trial = step;
    trial.observations = {allowed, state_of(seen)};
    Json lone;
    drop_lone_probes(trial, lone);
    return Comparer(*comparer_).compare(trial).empty();
  });
}

void Lockstep::judge_crash(const Step& step, std::vector<Mismatch>& mismatches) {
  const bool is_back = !active_.silence_side();
  // Half an operation has no reply and only some effects, and `expect` tells of a whole one.
  std::erase_if(mismatches, [&](const Mismatch& mismatch) {
    const bool is_recovery = is_back && mismatch.side.empty() && mismatch.observed_in() != Contract::effects;
    return crash_->was_midway && mismatch.side != role_name(Role::old_side) && !is_recovery;
  });
  if (!is_back) return;
  if (!crash_->allowed.empty()) {
    crash_->is_whole = came_back_whole(step);
    if (trace_.tally.checked.contains(Contract::state)) trace_.tally.checked.insert(Contract::recovery);
    const auto is_at_stake = [](const Mismatch& mismatch) {
      return mismatch.side.empty() && mismatch.observed_in() != Contract::effects;
    };
    const bool differs = std::ranges::any_of(mismatches, is_at_stake);
    if (crash_->is_whole) std::erase_if(mismatches, is_at_stake);
    crash_->is_suspect = differs && !crash_->is_whole && trace_.mismatches.empty();
    // Even where the probes agree, what is synced, or hidden from them, may now differ by right.
    if (crash_->was_midway || differs) over_ = trace_.ended_by_crash = true;
  }
  judged_crash_ = std::exchange(crash_, std::nullopt);
}

// The story again, with old's program on both sides.
std::optional<Lockstep::Crash> Lockstep::crash_old_at(size_t point) {
  Story header = trace_.story;
  header.self = true;
  Lockstep again(
      plan_, stage_, header,
      {.learned = options_.learned, .with_interface = false, .past_mismatches = true, .stop = options_.stop});
  Events events = trace_.story.events;
  bool goes_on = again.open({.upgrade = needs_of(plan_, events).upgrade, .watched_disks = true});
  for (size_t at = 0; goes_on && at < events.size(); ++at) {
    // Earlier crashes came after their operations, or the story would have ended there.
    if (events[at].kind == Event::Kind::fault && plan_.find_fault(events[at].name)->kind->interrupts)
      events[at].args["at"] = at == judged_crash_->start ? point : 0;
    goes_on = again.play(events[at]);
  }
  trace_.cut_short = trace_.cut_short || again.trace_.cut_short;
  return again.judged_crash_ && again.judged_crash_->start == judged_crash_->start ? again.judged_crash_ : std::nullopt;
}

// New is held only to what old achieves at every crash point of its own.
void Lockstep::hold_crash_against_old() {
  const std::string& fault = judged_crash_->fault->name;
  for (size_t point = 1; point <= most_crash_points; ++point) {
    const std::optional<Crash> crash = crash_old_at(point);
    if (!crash) break;
    if (!crash->is_whole) {
      trace_.crash_note = fmt::format(
          "`{}` can leave old, too, in neither the state before an operation nor the "
          "state after it; there, new was not held to either",
          fault);
      break;
    }
    if (crash->was_midway) continue;
    trace_.crash_note = fmt::format(
        "new came back in neither the state before the operation nor the state after it; "
        "old came back in one of them from each of its crash points ({})",
        point);
    return;
  }
  if (trace_.crash_note.empty() && !trace_.cut_short)
    trace_.crash_note = fmt::format(
        "`{}` left new in a state that could not be judged: old could not be tried at "
        "each of its crash points",
        fault);
  trace_.mismatches.clear();
  trace_.ended_by_crash = true;
}

}  // namespace ordeal
