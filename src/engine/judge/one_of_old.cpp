#include "judge/one_of_old.hpp"

#include "judge/oracles.hpp"

namespace ordeal {

OneOfOld::OneOfOld(const Plan& plan, const Comparer& comparer, const Step& step)
    : plan_(&plan),
      comparer_(comparer),
      step_{.position = step.position,
            .number = step.number,
            .event = step.event,
            .faults = step.faults,
            .programs = step.programs},
      new_result_(result_of(step.observations.new_side, Role::new_side)) {}

Json OneOfOld::result_of(const Observation& observation, Role role) const {
  if (observation.outcome.is(Failure::start)) return object_of("outcome", Reply::failed(Failure::start).value);
  Step step = step_;
  step.observations = {observation, observation};
  Json shown = comparer_.show(without_lone_probes(*plan_, step).value_or(step), role);
  shown.erase("effects");
  shown["outcome"] = Json::object();
  return shown;
}

bool OneOfOld::is_met_by(const Json& old_result) const {
  Step step = step_;
  step.observations = {{.value = old_result}, {.value = new_result_}};
  // Lone probes are still among another run's results, where both sides ran one program.
  return comparer_.for_shown_values().compare(without_lone_probes(*plan_, step).value_or(step)).empty();
}

OldAnswer ask_old(const OneOfOld& oracle, const std::function<OldTry(size_t way)>& try_old) {
  constexpr size_t most_ways = 1000;
  for (size_t way = 1; way <= most_ways; ++way) {
    const OldTry old = try_old(way);
    if (!old.result) return {OldAnswer::Kind::unknown, way};
    if (oracle.is_met_by(*old.result)) return {OldAnswer::Kind::gives_it_too, way};
    if (old.is_last) return {OldAnswer::Kind::never_gives_it, way};
  }
  return {OldAnswer::Kind::unknown, most_ways};
}

}  // namespace ordeal
