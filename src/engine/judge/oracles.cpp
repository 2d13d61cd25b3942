#include "judge/oracles.hpp"

#include "compare/signature.hpp"
#include "core/json_text.hpp"

namespace ordeal {
namespace {

// An argument refers to something that only one side has yielded.
Mismatch mismatch_of_argument(const Plan& plan, const Lens& lens, const Step& step) {
  const LoneArgument& lone = *step.lone_argument;
  Difference difference{.path = {"event", "args", lone.name}};
  difference.values[lone.known_on] = lens.show(lone.known_on, lone.value, {});
  return describe_difference(plan, lens, step, std::move(difference));
}

}  // namespace

std::optional<Step> without_lone_probes(const Plan& plan, const Step& step) {
  std::optional<Step> rest;
  const auto drop_if_lone = [&](const Probe& probe) {
    for (const Role role : both_roles) {
      const bool is_lone = !probe.sources[step.programs[other_role(role)]];
      if (!is_lone || find_at(step.observations[role].value, probe.at) == nullptr) continue;
      if (!rest) rest = step;
      Json* holder = find_at(rest->observations[role].value, std::span(probe.at).first(probe.at.size() - 1));
      holder->erase(std::get<std::string>(probe.at.back()));
    }
  };
  std::ranges::for_each(plan.probes, drop_if_lone);
  if (plan.interface) drop_if_lone(*plan.interface);
  return rest;
}

std::vector<Mismatch> find_mismatches(const Plan& plan, Comparer& comparer, const Step& step,
                                      std::optional<Role> only) {
  if (step.lone_argument) return {mismatch_of_argument(plan, comparer.lens(), step)};
  std::vector<Mismatch> between_sides;
  if (only && !step.skipped) {
    comparer.pair_with_itself(step, *only);
  } else if (!step.skipped) {
    const std::optional<Step> shared = without_lone_probes(plan, step);
    between_sides = comparer.compare(shared ? *shared : step);
  }
  std::vector<Mismatch> mismatches = comparer.check_expect(step, only);
  std::ranges::move(between_sides, std::back_inserter(mismatches));
  return mismatches;
}

Mismatch mismatch_of_start(const Plan& plan, const Story& story, Role failed) {
  std::string event = "start";
  for (const auto& axis : plan.worlds.front().items())
    event += " " + axis.key() + "=" + to_plain_text(member_or_null(story.vars, axis.key()));
  PerSide<std::string> kinds{Outcome().kind(), Outcome().kind()};
  kinds[failed] = failure_name(Failure::start);

  // A stdio service shows it only at its first request, so that request stays in the story.
  Mismatch mismatch{.step = story.events.size(), .path = {"outcome", "failure"}, .decisive = true};
  mismatch.general_path = format_path(mismatch.path);
  mismatch.values[failed] = Json(kinds[failed]);
  mismatch.signature = Signature(event, mismatch.general_path, kinds);
  return mismatch;
}

}  // namespace ordeal
