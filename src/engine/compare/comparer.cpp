#include "compare/comparer.hpp"

#include "compare/interface.hpp"
#include "compare/signature.hpp"
#include "compare/situation.hpp"

namespace ordeal {
namespace {

constexpr size_t most_mismatches_between_runs = 5000;

PerSide<const Observation*> both_observations(const Step& step) {
  return {&step.observations.old_side, &step.observations.new_side};
}

}  // namespace

Clocks clocks_between(const Step& first, const Step& second) {
  return {{to_seconds(first.time.time_since_epoch()), to_seconds(second.time.time_since_epoch())},
          to_seconds(std::max(first.leeway, second.leeway) + std::chrono::abs(first.elapsed - second.elapsed)),
          to_seconds(first.elapsed)};
}

Comparer::Comparer(const Plan& plan, const Rules& learned, const Json& vars, const PerSide<Masks>& masks)
    : plan_(&plan), learned_(&learned), vars_(&vars), lens_(plan, masks) {
  for (const Rule& rule : learned) {
    if (rule.action == Rule::Action::constant) lens_.fix_id(rule.replacement);
  }
}

Comparer Comparer::for_shown_values() const {
  Comparer other(*plan_, *learned_, *vars_, {});
  for (const std::string& label : lens_.aliases.labels()) other.lens_.aliases.pair(label, label, true);
  return other;
}

RuleCursor Comparer::rules_for(const Step& step, PerSide<const Observation*> observations) const {
  BothSidesInput input(step, *vars_, observations);
  RuleCursor cursor;
  const auto is_in_its_situation = [&](const Rule& rule) {
    if (!rule.envelope || !rule.envelope->situations) return true;
    const std::string situation = StepSituation(*plan_, step, *vars_).text(rule.where.text.starts_with(".state"));
    return std::ranges::count(*rule.envelope->situations, situation) > 0;
  };
  for (const auto& [probe, rules] : observations.old_side->rules) {
    for (const Rule& rule : *rules) cursor.add(rule);
  }
  for (const Rules* rules : {&plan_->rules, learned_}) {
    for (const Rule& rule : *rules) {
      if (applies_to(rule.where, step, input) && is_in_its_situation(rule)) cursor.add(rule);
    }
  }
  return cursor;
}

std::vector<Mismatch> Comparer::compare_as(const Step& step, PerSide<const Observation*> observations,
                                           WalkOptions options) {
  lens_.supply(step.event.args);
  compared_ = {};
  deviations_.clear();
  options.compared = &compared_;
  std::vector<Mismatch> mismatches;
  const RuleCursor rules = rules_for(step, observations);
  const auto meant = with_interface_meaning(observations, rules);
  if (meant) observations = {&meant->old_side, &meant->new_side};
  std::map<std::shared_ptr<const Difference>, std::shared_ptr<const Mismatch>> as_text;
  for (Difference& difference : find_differences(lens_, rules, observations, options)) {
    auto& twin = as_text[difference.as_text];
    if (difference.as_text && !twin)
      twin = std::make_shared<Mismatch>(describe_difference(*plan_, lens_, step, *difference.as_text));
    mismatches.emplace_back(describe_difference(*plan_, lens_, step, std::move(difference))).as_text = twin;
  }
  return mismatches;
}

std::vector<Mismatch> Comparer::compare(const Step& step) {
  // When the step is compared once more, its ids are paired already, and would be no news.
  std::vector<Deviation> paired;
  if (past_ != LookPast()) std::ranges::copy_if(deviations_, std::back_inserter(paired), &Deviation::is_uuid);
  std::vector<Mismatch> mismatches = compare_as(step, both_observations(step),
                                                {.limit = past_.most_mismatches,
                                                 .clocks = clocks_between(step, step),
                                                 .deviations = &deviations_,
                                                 .past = past_.places.empty() ? nullptr : &past_.places});
  std::ranges::move(paired, std::back_inserter(deviations_));
  return mismatches;
}

std::vector<Mismatch> Comparer::compare_runs(const Step& first, const Step& second) {
  return compare_as(first, {&first.observations.old_side, &second.observations.old_side},
                    {most_mismatches_between_runs, Against::another_run, clocks_between(first, second)});
}

std::vector<Deviation> Comparer::deviations_between(const Step& first, const Step& second, Role role) {
  compare_as(
      first, {&first.observations.old_side, &second.observations[role]},
      {most_mismatches_between_runs, Against::another_run, clocks_between(first, second), nullptr, &deviations_});
  return std::move(deviations_);
}

void Comparer::pair_with_itself(const Step& step, Role role) {
  compare_as(step, {&step.observations[role], &step.observations[role]}, {.limit = 1});
}

std::vector<Mismatch> Comparer::check_expect(const Step& step, std::optional<Role> only) {
  std::vector<Mismatch> misses;
  if (step.event.expect.is_null()) return misses;
  const Observation expected{.value = step.event.expect};
  const RuleCursor rules =
      rules_for(step, only ? PerSide{&step.observations[*only], &step.observations[*only]} : both_observations(step));
  for (const Role role : both_roles) {
    if (only && role != *only) continue;
    auto& lens = expect_lenses_[role];
    if (!lens) lens.emplace(*plan_, PerSide<Masks>{{}, lens_.masks(role)}, Lens::Purpose::expecting);
    lens->supply(step.event.args);
    auto differences = find_differences(*lens, rules, {&expected, &step.observations[role]},
                                        {1, Against::expect, clocks_between(step, step)});
    if (differences.empty()) continue;
    Mismatch miss = describe_difference(*plan_, *lens, step, std::move(differences.front()));
    if (!misses.empty() && misses.front().path == miss.path) {
      misses.front().side = "both";
      misses.front().signature = miss.signature.missed_by("both");
      continue;
    }
    miss.side = role_name(role);
    miss.signature = miss.signature.missed_by(miss.side);
    miss.expected = std::move(miss.values.old_side);
    miss.values[role] = std::exchange(miss.values.new_side, std::nullopt);
    const Json other = only ? Json() : show(step, other_role(role));
    const Json* other_value = find_at(other, miss.path);
    miss.values[other_role(role)] =
        other_value != nullptr ? std::optional<Json>(std::in_place, *other_value) : std::nullopt;
    misses.push_back(std::move(miss));
  }
  return misses;
}

Json Comparer::show_outcome(const Step& step, Role role) const {
  const RuleCursor rules = rules_for(step, both_observations(step)).at_key("outcome");
  return lens_.show_without_noise(role, member_or_null(step.observations[role].value, "outcome"), rules);
}

Json Comparer::show(const Step& step, Role role) const {
  return show_observation(lens_, rules_for(step, both_observations(step)), role, step.observations[role]);
}

}  // namespace ordeal
