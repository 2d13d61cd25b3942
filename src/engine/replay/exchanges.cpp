#include "replay/exchanges.hpp"

#include "core/abridge.hpp"

namespace ordeal {
namespace {

// Those on a link that records nothing are known by their routes alone.
Json calls_in(const Observation& observation) {
  const Json& effects = member_or_null(observation.value, "effects");
  Json calls = effects.is_object() ? effects : Json::object();
  for (const std::string& call : observation.calls) {
    const std::string link = call.substr(0, call.find('\n'));
    if (member_or_null(effects, link).empty()) calls[link].push_back(call.substr(link.size() + 1));
  }
  for (const auto& [lane, text, is_call] : observation.interleaving.lines)
    calls["in the overlap"].push_back((lane == 0 ? "first: " : "second: ") + text);
  return calls;
}

}  // namespace

Json exchanges_in(const Plan& plan, const Recording& recording, std::optional<Role> only) {
  constexpr size_t most_bytes_of_part = size_t{16} << 10U;
  const auto shown = [&](const Json& value) { return abridge(apply_masks(value, plan.secrets), most_bytes_of_part); };
  Json exchanges = Json::array();
  size_t overlaps = 0;
  for (const Step& step : recording.steps) {
    if (step.position == 0) continue;
    if (step.overlap && step.overlap->lane == 0) ++overlaps;
    Json& exchange =
        exchanges.emplace_back(Json{{"step", step.number - overlaps}, {"event", shown(event_to_json(step.event))}});
    exchange["event"].erase("expect");
    if (step.skipped) exchange["skipped"] = true;
    for (const Role role : both_roles) {
      if (step.skipped || only.value_or(role) != role) continue;
      const Observation& seen = step.observations[role];
      exchange[role_name(role)] = {{"requests", shown(seen.requests)},
                                   {"calls", shown(calls_in(seen))},
                                   {"reply", shown(member_or_null(seen.value, "outcome"))},
                                   {"seconds", to_seconds(seen.took)}};
    }
  }
  return exchanges;
}

}  // namespace ordeal
