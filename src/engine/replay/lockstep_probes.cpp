// Comparing a step whose probes may be on one side only, or slow to settle.

#include "replay/lockstep.hpp"

namespace ordeal {

// A probe that only one side has is recorded, not compared: it is moved out of the way into `lone`.
void Lockstep::drop_lone_probes(Step& step, Json& lone) const {
  for (const Probe& probe : plan_.probes) {
    for (const Role role : both_roles) {
      Json& observation = step.observations[role].value;
      Json* value = find_at(observation, probe.at);
      if (value == nullptr || probe.sources[stage_.side(other_role(role)).program()]) continue;
      const auto& section = std::get<std::string>(probe.at.front());
      const auto& name = std::get<std::string>(probe.at.back());
      lone[role_name(role)][section][name] = std::move(*value);
      observation[section].erase(name);
    }
  }
}

// Asks a probe again while it differs between the sides or from `expect`, for as long as its `settle` allows.
void Lockstep::settle_probes(Step& step) {
  using namespace std::chrono_literals;
  const Deadline began = Clock::now();
  // One side alone has nothing to agree with, so where its final value is wanted, it waits.
  const bool waits_out = step.number >= options_.final_from && with_probes_ && !active_.silence_side();
  std::vector<const Probe*> settling;
  for (const Probe& probe : plan_.probes) {
    if (probe.settle > 0s && find_at(step.observations[lead()].value, probe.at) != nullptr) settling.push_back(&probe);
  }
  for (Duration pause = 1ms; !settling.empty(); pause = std::min<Duration>(2 * pause, 50ms)) {
    Comparer trial = *comparer_;
    std::vector<Mismatch> mismatches = options_.only ? std::vector<Mismatch>() : trial.compare(step);
    std::ranges::move(trial.check_expect(step, options_.only), std::back_inserter(mismatches));
    std::vector<const Probe*> unsettled;
    for (const Probe* probe : settling) {
      const auto is_here = [&](const Mismatch& mismatch) { return starts_with(mismatch.path, probe->at); };
      if (!waits_out && std::ranges::none_of(mismatches, is_here)) continue;
      Clock::now() < began + probe->settle ? unsettled.push_back(probe) : void(step.waited_out = true);
    }
    if (unsettled.empty()) return;
    stage_.rest(pause);
    for_each_side([&](Role role) {
      for (const Probe* probe : unsettled) observers_[role]->ask(step.observations[role], *probe, true);
    });
  }
}

std::vector<Mismatch> Lockstep::compare_settled(Step& step) {
  Json lone;
  drop_lone_probes(step, lone);
  settle_probes(step);
  drop_lone_probes(step, lone);
  std::vector<Mismatch> mismatches = comparer_->compare(step);
  for (const Contract contract : {Contract::state, Contract::effects}) {
    const auto has_it = [&](Role role) {
      const Json& section = member_or_null(step.observations[role].value, contract_name(contract));
      // A stdio service that has never sent a notification may have no way to.
      const Json* events = section.size() == 1 && contract == Contract::effects ? member(section, "events") : nullptr;
      return !(events != nullptr ? *events : section).empty();
    };
    if (has_it(Role::old_side) && has_it(Role::new_side)) trace_.tally.checked.insert(contract);
  }
  for (const Role role : both_roles) {
    if (const Json* own = member(lone, role_name(role))) step.observations[role].value.update(*own, true);
  }
  return mismatches;
}

}  // namespace ordeal
