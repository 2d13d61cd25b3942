#include "replay/lockstep.hpp"

#include <fmt/format.h>

#include "compare/signature.hpp"
#include "core/json_text.hpp"
#include "plan/secrets.hpp"
#include "replay/in_header.hpp"

namespace ordeal {

Lockstep::Lockstep(const Plan& plan, Stage& stage, const Story& header, PlayOptions options)
    : plan_(plan), stage_(stage), options_(std::move(options)), vars_(plan.vars_for(header)) {
  with_probes_ = !options_.timed || std::ranges::any_of(plan.operations, [&](const Operation& operation) {
    return std::ranges::any_of(operation.calls[header.program_for(lead())].yields, Yields::reads_probes);
  });
  trace_.story = header.with_events({});
}

void Lockstep::for_each_side(const std::function<void(Role)>& work) {
  if (options_.only) return work(*options_.only);
  stage_.together(work);
}

bool Lockstep::open(Needs needs) {
  needs.watched_disks = needs.watched_disks || needs_of(plan_, plan_.setup).watched_disks;
  trace_.recording.began = Clock::now();
  trace_.start_failure = stage_.open(trace_.story, needs, options_.only);
  if (trace_.start_failure) return !(over_ = true);
  for (const Role role : both_roles) {
    if (options_.only.value_or(role) != role) continue;
    trace_.recording.masks[role] = stage_.side(role).masks();
    observers_[role].emplace(plan_, stage_.side(role), vars_);
  }
  comparer_.emplace(plan_, *options_.learned, vars_, trace_.recording.masks);
  if (options_.timed) for_each_side([&](Role role) { stage_.side(role).wait_until_idle(); });
  observe_start();
  return both_have_started() &&
         std::ranges::all_of(plan_.setup, [&](const Event& event) { return play_step(event, 0); });
}

bool Lockstep::both_have_started() {
  for (const Role role : both_roles) {
    if (observers_[role] && !trace_.start_failure) trace_.start_failure = stage_.side(role).late_failure();
  }
  if (trace_.start_failure) trace_.interface_mismatches.clear();
  over_ = over_ || trace_.start_failure;
  return !trace_.start_failure;
}

Step Lockstep::begin_step(const Event& event, size_t number) {
  return {.position = positions_++, .number = number, .event = event, .faults = active_.names()};
}

// The first state is not compared, but conditions read it, and noise is told from data by it.
void Lockstep::observe_start() {
  Step step = begin_step({}, 0);
  const bool with_interface = plan_.interface && options_.with_interface;
  if (with_interface) {
    for_each_side([&](Role role) { observers_[role]->ask(step.observations[role], *plan_.interface, false); });
  }
  const bool both_have_it = step.observations.old_side.value.size() + step.observations.new_side.value.size() == 2;
  if (both_have_it) {
    judge(step, comparer_->compare(step));
    trace_.interface_mismatches = std::exchange(trace_.mismatches, {});
    over_ = false;
    // Before an upgrade both sides run old's program, which says nothing of new's interface.
    const bool as_planned = stage_.side(Role::new_side).program() == trace_.story.program_for(Role::new_side);
    if (as_planned && observers_.old_side->probe_uses()["interface"].worked > 0)
      trace_.tally.checked.insert(Contract::interface);
  }
  if (with_probes_) {
    for_each_side([&](Role role) {
      for (const Probe& probe : plan_.probes) observers_[role]->ask(step.observations[role], probe, false);
    });
  }
  remember(std::move(step));
}

bool Lockstep::play(const Event& event) {
  if (options_.stop != nullptr && *options_.stop && !over_) over_ = trace_.cut_short = true;
  if (!over_ && options_.strict && !meets_preconditions(event)) over_ = trace_.broke_precondition = true;
  if (over_) return false;
  trace_.story.events.push_back(event);
  return play_step(event, trace_.story.events.size());
}

bool Lockstep::play_step(const Event& event, size_t number) {
  Step step = begin_step(event, number);
  if (options_.keep) {
    for_each_side([&](Role role) {
      stage_.side(role).note(
          fmt::format("{}: {}", number == 0 ? "setup" : fmt::format("event {}", number), event.signature_name()));
    });
  }
  std::vector<Mismatch> mismatches = act(step);
  if (!both_have_started()) return false;
  if (crash_) judge_crash(step, mismatches);
  judge(step, std::move(mismatches));
  count(step);
  remember(std::move(step));
  return !over_;
}

std::vector<Mismatch> Lockstep::act(Step& step) {
  if (step.event.is_operation()) {
    std::vector<Mismatch> unresolved = perform_operation(step);
    if (step.skipped) return unresolved;
  } else {
    change_faults(step);
  }
  std::vector<Mismatch> between_sides;
  if (options_.only) {
    settle_probes(step);
    step.observations[other_role(*options_.only)] = step.observations[*options_.only];
    comparer_->pair_with_itself(step, *options_.only);
  } else {
    between_sides = compare_settled(step);
  }
  std::vector<Mismatch> mismatches = comparer_->check_expect(step, options_.only);
  std::ranges::move(between_sides, std::back_inserter(mismatches));
  return mismatches;
}

std::vector<Mismatch> Lockstep::perform_operation(Step& step) {
  const Operation& operation = *plan_.find_operation(step.event.name);
  PerSide<ResolvedArguments> resolved;
  for (const Role role : both_roles) {
    const Role source = options_.only.value_or(role);
    resolved[role] = resolve_references(*operation.args, step.event.args, observers_[source]->yields());
    if (plan_.has_conditions) resolved[role].args = comparer_->lens().localise(source, resolved[role].args);
  }
  if (!resolved.old_side.unresolved.empty() || !resolved.new_side.unresolved.empty()) {
    step.skipped = true;
    const bool on_one_side = resolved.old_side.unresolved.empty() || resolved.new_side.unresolved.empty();
    if (!on_one_side) return comparer_->check_expect(step, options_.only);
    const Role lacking = resolved.old_side.unresolved.empty() ? Role::new_side : Role::old_side;
    const std::string& name = resolved[lacking].unresolved.front();
    Difference difference{.path = {"event", "args", name}};
    difference.values[other_role(lacking)] =
        comparer_->lens().show(other_role(lacking), resolved[other_role(lacking)].args[name], {});
    return {describe_difference(plan_, comparer_->lens(), step, std::move(difference))};
  }
  const bool crashes = aim_crash();
  for_each_side([&](Role role) {
    Side& side = stage_.side(role);
    const Call& call = operation.calls[side.program()];
    const Deadline began = Clock::now();
    Reply reply = side.perform(call, resolved[role].args, observers_[role]->yields().last());
    if (role == lead() && step.number > 0) trace_.operation_time += Clock::now() - began;
    observers_[role]->observe(step.observations[role], std::move(reply), step, &call,
                              with_probes_ && !active_.silence_side());
  });
  if (crashes) finish_crash();
  return {};
}

void Lockstep::change_faults(Step& step) {
  const Event& event = step.event;
  const Fault* starting = event.kind == Event::Kind::fault ? plan_.find_fault(event.name) : nullptr;
  if (starting != nullptr && !active_.can_start(*starting)) starting = nullptr;
  if (starting != nullptr) started_.push_back(starting);
  const std::vector<const Fault*> ended = active_.apply(plan_, event);
  step.faults = active_.names();
  for_each_side([&](Role role) {
    Side& side = stage_.side(role);
    const Yields& yields = observers_[role]->yields();
    Reply reply;
    for (const Fault* fault : ended) {
      Reply cleared = side.clear_fault(*fault, yields.last());
      if (reply.outcome.is_success() && !cleared.value.empty()) reply = std::move(cleared);
    }
    if (starting != nullptr) {
      reply = side.start_fault(*starting, resolve_references(*starting->args, event.args, yields).args, yields.last());
    }
    if (event.kind == Event::Kind::wait) side.wait(event.wait);
    const bool is_up = !active_.silence_side() && !reply.outcome.is(Failure::start);
    observers_[role]->observe(step.observations[role], std::move(reply), step, nullptr, with_probes_ && is_up);
  });
}

void Lockstep::judge(const Step& step, std::vector<Mismatch> mismatches) {
  BothSidesInput input(step, vars_, {&step.observations.old_side, &step.observations.new_side});
  const bool is_first = trace_.mismatches.empty();
  // With one side dead and the other not, everything after would differ too.
  const auto is_down = [&](Role role) { return step.observations[role].outcome.shows_side_down(); };
  const bool one_side_is_down = is_down(Role::old_side) != is_down(Role::new_side);
  for (Mismatch& mismatch : mismatches) {
    auto excuse = find_excuse(plan_, *options_.known, trace_.story, mismatch, step, input);
    // A probe's headers may differ from the first event on, and would then end every story there.
    const bool is_in_data = mismatch.observed_in() == Contract::state && !is_in_header(mismatch);
    const bool forks = excuse && (is_in_data || one_side_is_down);
    trace_.state_forked = trace_.state_forked || forks;
    over_ = over_ || ((!excuse || forks) && !options_.past_mismatches);
    if (!excuse) {
      if (is_first) trace_.mismatches.push_back(std::move(mismatch));
    } else if (std::ranges::none_of(trace_.excused, [&](const Excuse& earlier) {
                 return earlier.id == excuse->id && earlier.mismatch.signature == mismatch.signature;
               })) {
      trace_.excused.push_back(std::move(*excuse));
    }
  }
  for (const auto& [goal, condition] : plan_.cover) {
    if (step.position > 0 && !step.skipped && !goals_met_.contains(goal) && condition.holds(input.get()))
      goals_met_.insert(goal);
  }
}

Trace Lockstep::finish() {
  trace_.recording.ended = Clock::now();
  if (trace_.start_failure) return std::move(trace_);
  Tally& tally = trace_.tally;
  tally.stories = 1;
  tally.events = trace_.story.events.size();
  tally.probes = observers_[lead()]->probe_uses();
  for (const std::string& goal : goals_met_) tally.goals[goal] = 1;
  for (const Fault* fault : started_) {
    ++tally.faults[fault->name].tried;
    if (stage_.side(lead()).felt(*fault) || (!options_.only && stage_.side(Role::new_side).felt(*fault))) {
      ++tally.faults[fault->name].worked;
    }
  }
  // A probe that never answered has compared nothing.
  for (const Contract contract : {Contract::state, Contract::effects}) {
    const auto is_mute = [&](const auto& use) {
      return use.first.starts_with(contract_name(contract)) && use.second.worked == 0;
    };
    if (std::ranges::any_of(tally.probes, is_mute)) tally.checked.erase(contract);
  }
  for (auto* uses : {&tally.operations, &tally.probes}) {
    for (auto& [name, use] : *uses) use.sample = comparer_->lens().show(lead(), use.sample, {});
  }
  if (options_.afterwards && !trace_.mismatches.empty()) play_afterwards();
  for (const Role role : both_roles) {
    if (options_.keep && observers_[role]) trace_.logs[role] = mask_excerpt(stage_.side(role).log(), plan_.secrets);
  }
  trace_.recording.vars = vars_;
  if (judged_crash_ && judged_crash_->is_suspect && !trace_.mismatches.empty()) hold_crash_against_old();
  return std::move(trace_);
}

}  // namespace ordeal
