// What a lockstep run keeps of each step: for conditions and the generator, for the tally, and for reports.

#include "core/abridge.hpp"
#include "plan/secrets.hpp"
#include "replay/lockstep.hpp"

namespace ordeal {

void Lockstep::count(const Step& step) {
  Tally& tally = trace_.tally;
  if (step.skipped) ++tally.skipped;
  if (step.skipped) return;
  const Observation& seen = step.observations[lead()];
  if (options_.only) {
    for (const Contract contract : all_contracts) {
      if (member(step.event.expect, contract_name(contract)) != nullptr) tally.checked.insert(contract);
    }
  }
  if (!step.event.is_operation() || step.number == 0) return;
  if (!options_.only) tally.checked.insert(Contract::outcome);
  if (active_.any_cleared() && step.faults.empty() && tally.checked.contains(Contract::outcome))
    tally.checked.insert(Contract::recovery);
  Tally::Use& use = tally.operations[step.event.name];
  ++use.tried;
  if (seen.outcome.is_success()) ++use.worked;
  if (!seen.outcome.is_success() && use.sample.is_null() && step.faults.empty())
    use.sample = member_or_null(seen.value, "outcome");
  auto& row = tally.grid[step.event.name];
  for (const std::string& fault : step.faults) ++row[fault];
  if (step.faults.empty()) ++row[""];
}

void Lockstep::remember(Step step) {
  const Observation& seen = step.observations[lead()];
  if (const Json* kinds = step.event.id.is_null() ? nullptr : observers_[lead()]->yields().of_event(step.event.id)) {
    for (const auto& [kind, values] : kinds->items()) {
      for (size_t index = 0; index < values.size(); ++index)
        offers_.push_back({kind, step.event.id, index, values[index]});
    }
  }
  if (options_.learn_from) {
    Experience experience = digest(seen, comparer_->show_outcome(step, lead()), state_hash_);
    experience.skipped = step.skipped;
    if (step.number > 0) trace_.experiences.push_back(std::move(experience));
  }
  if (plan_.has_conditions && !step.skipped) {
    view_input_.reset();
    Json latest = condition_input(seen.value, step, vars_);
    for (auto& [key, value] : latest.get_ref<Json::object_t&>()) {
      // A fault or a wait has no outcome of its own, and old is still waiting for what it last asked for.
      if (key != "outcome" || step.event.is_operation() || !value.empty()) view_[key] = std::move(value);
    }
    view_input_.emplace(view_);
    trace_.met_until = trace_.met_until || (plan_.until && plan_.until->holds(*view_input_));
  }
  if (!options_.keep) return;
  trace_.shown.push_back(show(step));
  trace_.recording.steps.push_back(std::move(step));
}

ShownStep Lockstep::show(const Step& step) const {
  ShownStep shown{.step = step.number, .faults = step.faults, .skipped = step.skipped};
  if (step.position > 0) shown.event = event_to_json(step.event);
  if (step.position > 0) shown.event.erase("expect");
  for (const Role role : both_roles) {
    if (!observers_[role]) continue;
    shown.observations[role] = comparer_->show(step, role);
    // A run keeps these for every event and attempt, and no report shows more of one.
    constexpr size_t most_shown_bytes = size_t{64} << 10U;
    for (Json& part : shown.observations[role]) part = abridge(part, most_shown_bytes);
    shown.kinds[role] = mask_kind(step.observations[role].outcome.kind(), plan_.secrets);
  }
  return shown;
}

bool Lockstep::holds(const Query& condition) const { return view_input_ && condition.holds(*view_input_); }

std::vector<Json> Lockstep::picks(const Query& query) const {
  std::vector<Json> results = view_input_ ? query.run(*view_input_).value_or(std::vector<Json>()) : std::vector<Json>();
  if (results.size() == 1 && results.front().is_array()) results = results.front().get<std::vector<Json>>();
  std::erase_if(results, [](const Json& value) { return value.is_null(); });
  // Old's own ids mean nothing to new or to the next run, so they are stored as references or labels.
  for (Json& value : results) {
    const auto offer = std::ranges::find_if(offers_, [&](const Offer& one) { return same_value(one.value, value); });
    value = offer != offers_.end() ? offer->reference(true) : comparer_->lens().show(lead(), value, {});
  }
  return results;
}

bool Lockstep::meets_preconditions(const Event& event) const {
  const Choice* choice = plan_.find_choice(event);
  if (choice == nullptr || !plan_.has_conditions) return true;
  bool met = !choice->when || holds(*choice->when);
  visit_with_schema(*choice->args, event.args, [&](const Schema& schema, const Json& value) {
    if (!met || !schema.pick) return;
    const Json* own = referenced_id(value) != nullptr ? observers_[lead()]->yields().find(value, "") : nullptr;
    met = std::ranges::any_of(picks(*schema.pick), [&](const Json& offered) {
      const Json* other = referenced_id(offered) != nullptr ? observers_[lead()]->yields().find(offered, "") : nullptr;
      return same_value(other != nullptr ? *other : offered, own != nullptr ? *own : value);
    });
  });
  return met;
}

// The news often comes after the first mismatch: did the side only fail a request, or is it dead?
void Lockstep::play_afterwards() {
  constexpr size_t most_operations = 2;
  // The sides have parted, so what old allows may be nonsense to new.
  const auto is_always_allowed = [](const Operation& operation) {
    bool picks = false;
    visit_schemas(*operation.args, [&](const Schema& schema) { picks = picks || schema.pick; });
    return !operation.when && !picks;
  };
  Events operations = plan_.setup;
  std::ranges::copy(trace_.story.events, std::back_inserter(operations));
  Events next;
  if (!active_.faults().empty()) next.push_back(Event::clear(""));
  std::set<std::string> names;
  for (auto event = operations.rbegin(); event != operations.rend() && names.size() < most_operations; ++event) {
    if (event->is_operation() && is_always_allowed(*plan_.find_operation(event->name)) &&
        names.insert(event->name).second)
      next.push_back(Event::operation(event->name, event->args));
  }
  for (const Operation& operation : plan_.operations) {
    const bool needs_nothing = operation.args->properties.empty() && !operation.when;
    if (needs_nothing && names.size() < most_operations && names.insert(operation.name).second)
      next.push_back(Event::operation(operation.name));
  }
  const Tally before = trace_.tally;
  for (const Event& event : next) {
    Step step = begin_step(event, trace_.story.events.size() + trace_.afterwards.size() + 1);
    act(step);
    trace_.afterwards.push_back(show(step));
    const auto timed_out = [&](Role role) { return step.observations[role].outcome.is(Failure::timeout); };
    if (std::ranges::any_of(both_roles, timed_out)) break;
  }
  trace_.tally = before;
}

}  // namespace ordeal
