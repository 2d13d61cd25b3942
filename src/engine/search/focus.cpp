#include "search/focus.hpp"

#include <cmath>

#include "core/bytes.hpp"
#include "search/tuning.hpp"

namespace ordeal {
namespace {

struct FocusGoal {
  const Operation* operation = nullptr;
  const Landmarks::Landmark* landmark = nullptr;
};

uint64_t key_of_focus(uint64_t goal) { return mix(goal, stable_hash("focus")); }

double rarity_of(const Operation& operation, const Knowledge& knowledge) {
  const Knowledge::Record& record = knowledge.record(stable_hash(operation.name));
  const double of_reads = knowledge.only_reads(operation.name) ? tuning::focus::weight_of_a_read : 1;
  // What is never refused depends on little that has gone before.
  constexpr double given = tuning::operations::successes_taken_as_given;
  const double of_refusals = (record.tried - record.succeeded + given) / (record.tried + given);
  return operation.refused ? 0 : operation.weight * of_reads * of_refusals / (record.succeeded + given);
}

// The operation first, or one that succeeds in many ways would have most turns.
std::optional<FocusGoal> choose_goal(Draft& draft) {
  const Knowledge& knowledge = draft.knowledge;
  const auto novelty_of = [&](uint64_t goal) { return 1 / std::sqrt(1 + knowledge.record(key_of_focus(goal)).tried); };
  std::vector<double> weights;
  for (const Operation& operation : draft.plan.operations) {
    const Knowledge::Record& record = knowledge.record(stable_hash(operation.name));
    const bool needs_something = !operation.takes.empty() || 2 * record.succeeded < record.tried;
    weights.push_back(needs_something ? rarity_of(operation, knowledge) * novelty_of(stable_hash(operation.name)) : 0);
  }
  const size_t chosen = draft.dice.weighted(weights);
  if (chosen == weights.size()) return std::nullopt;
  const Operation& operation = draft.plan.operations[chosen];
  draft.marks.ventures.push_back(key_of_focus(stable_hash(operation.name)));

  std::vector<uint64_t> results;
  weights.clear();
  for (const auto& [result, landmark] : knowledge.landmarks().all()) {
    if (landmark.way.back().name != operation.name) continue;
    results.push_back(result);
    weights.push_back(novelty_of(result) / std::sqrt(landmark.times));
  }
  const size_t at = draft.dice.weighted(weights);
  if (at == results.size()) return FocusGoal{&operation};
  draft.marks.ventures.push_back(key_of_focus(results[at]));
  return FocusGoal{&operation, &knowledge.landmarks().all().at(results[at])};
}

// What is made of other things, such as an order, has no limit: it comes and goes as the story does.
void limit_things(Focus& focus, Dice& dice) {
  for (const Operation* maker : focus.operations) {
    if (!maker->takes.empty()) continue;
    const auto on_the_way = static_cast<size_t>(std::ranges::count(focus.way, maker->name, &Event::name));
    const size_t most = on_the_way > 0 ? on_the_way + (dice.chance(tuning::focus::share_with_one_more_thing) ? 1 : 0)
                                       : static_cast<size_t>(dice.weighted_value(tuning::focus::things_of_a_kind));
    for (const Call::Yield& yield : maker->calls.old_side.yields) focus.most_things.try_emplace(yield.kind, most);
  }
}

void add_spares(Focus& focus, const Plan& plan) {
  for (const Event& event : focus.way) {
    const Operation& maker = *plan.find_operation(event.name);
    if (!maker.takes.empty() || maker.calls.old_side.yields.empty() || maker.weight == 0) continue;
    const auto made = std::ranges::count(focus.way, event.name, &Event::name) +
                      std::ranges::count(focus.spares, event.name, &Event::name);
    if (static_cast<size_t>(made) < focus.most_things[maker.calls.old_side.yields.front().kind])
      focus.spares.push_back(event);
  }
}

}  // namespace

void add_makers(const Plan& plan, std::vector<const Operation*>& chosen, Dice& dice) {
  std::set<std::string> seen;
  for (size_t at = 0; at < chosen.size(); ++at) {
    for (const std::string& kind : chosen[at]->takes) {
      if (!seen.insert(kind).second) continue;
      std::vector<const Operation*> makers;
      for (const Operation& operation : plan.operations) {
        if (operation.weight > 0 && yields_kind(operation, kind) && !operation.takes.contains(kind))
          makers.push_back(&operation);
      }
      const bool has_one = std::ranges::find_first_of(chosen, makers) != chosen.end();
      if (!has_one && !makers.empty()) chosen.push_back(dice.one_of(makers));
    }
  }
}

bool widen_focus(Focus& focus, Draft& draft) {
  std::vector<const Operation*>& chosen = focus.operations;
  const auto is_made_by = [&](const std::string& kind, bool of_other_things) {
    return std::ranges::any_of(chosen, [&](const Operation* one) {
      return yields_kind(*one, kind) && (!of_other_things || !one->takes.empty());
    });
  };
  std::vector<double> weights;
  for (const Operation& other : draft.plan.operations) {
    const bool is_related = !other.takes.empty() && std::ranges::all_of(other.takes, [&](const std::string& kind) {
      return is_made_by(kind, false);
    });
    const bool is_deep =
        std::ranges::any_of(other.takes, [&](const std::string& kind) { return is_made_by(kind, true); });
    const double relation = !is_related ? tuning::focus::weight_of_unrelated
                            : is_deep   ? tuning::focus::weight_on_things_of_things
                                        : 1;
    weights.push_back(std::ranges::count(chosen, &other) > 0 ? 0
                                                             : relation * std::sqrt(rarity_of(other, draft.knowledge)));
  }
  const size_t at = draft.dice.weighted(weights);
  if (at == weights.size()) return false;
  chosen.push_back(&draft.plan.operations[at]);
  add_makers(draft.plan, chosen, draft.dice);
  limit_things(focus, draft.dice);
  return true;
}

std::optional<Focus> choose_focus(Draft& draft) {
  namespace tuned = tuning::focus;
  const std::optional<FocusGoal> goal = choose_goal(draft);
  if (!goal) return std::nullopt;
  Focus focus{.goal = goal->operation, .operations = {goal->operation}};
  for (const Event& event : goal->landmark != nullptr ? goal->landmark->way : Events()) {
    const Operation* operation = draft.plan.find_operation(event.name);
    if (!goal->landmark->needs.contains(event.name) && event.id.is_null()) continue;
    focus.way.push_back(event);
    if (operation->weight > 0 && std::ranges::count(focus.operations, operation) == 0)
      focus.operations.push_back(operation);
  }
  add_makers(draft.plan, focus.operations, draft.dice);
  limit_things(focus, draft.dice);
  // With one of each there is nothing to mix up.
  std::vector<size_t*> limits;
  limits.reserve(focus.most_things.size());
  for (auto& [kind, most] : focus.most_things) limits.push_back(&most);
  if (!limits.empty() && std::ranges::all_of(limits, [](const size_t* most) { return *most == 1; }))
    ++*draft.dice.one_of(limits);
  add_spares(focus, draft.plan);
  size_t more = draft.dice.few(tuned::share_with_one_more, tuned::most_more) +
                (focus.way.empty() ? tuned::more_without_a_way : 0);
  while (more > 0 && widen_focus(focus, draft)) --more;
  draft.arguments.keep_narrow_ranges_at(
      static_cast<RangeEnd>(draft.dice.weighted(tuned::weights_of_least_most_and_any)));
  return focus;
}

}  // namespace ordeal
