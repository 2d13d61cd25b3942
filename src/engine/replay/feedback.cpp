#include "replay/feedback.hpp"

namespace ordeal {

void Feedback::on_step(const Step& step, const Ruling& ruling) {
  // Lingering is no part of the story, unless it is where the story ends in a mismatch.
  if (!step.lingers_after.empty() && !ruling.end) return;
  const Role lead = player_.lead();
  const Observation& seen = step.observations[lead];
  if (const Json* kinds = step.event.id.is_null() ? nullptr : yields().of_event(step.event.id)) {
    for (const auto& [kind, values] : kinds->items()) {
      for (size_t index = 0; index < values.size(); ++index)
        things_.add(offers_.emplace_back(kind, step.event.id, index, values[index], step.event.user), seen.value);
    }
  }
  if (keeps_experiences_) {
    things_.take_in(step.event, seen.value);
    Experience experience = digest(seen, comparer_.show_outcome(step, lead), state_hash_);
    experience.skipped = step.skipped;
    add_calls_of_new(step.observations.new_side, experience);
    if (step.number > 0) experiences_.push_back(std::move(experience));
  }
  if (plan_.has_conditions && !step.skipped) update_view(step);
}

void Feedback::update_view(const Step& step) {
  view_input_.reset();
  Json latest = condition_input(step.observations[player_.lead()].value, step, vars_);
  for (auto& [key, value] : latest.get_ref<Json::object_t&>()) {
    // A fault or a wait has no outcome of its own, and old is still waiting for what it last asked for.
    if (key != "outcome" || step.event.is_operation() || !value.empty()) view_[key] = std::move(value);
  }
  view_input_.emplace(view_);
  has_met_until_ = has_met_until_ || (plan_.until && plan_.until->holds(*view_input_));
}

void Feedback::write_to(Trace& trace) {
  trace.experiences = std::move(experiences_);
  trace.met_until = has_met_until_;
}

bool Feedback::holds(const Query& condition) const { return view_input_ && condition.holds(*view_input_); }

std::vector<Json> Feedback::picks(const Query& query) const {
  std::vector<Json> results = view_input_ ? query.run(*view_input_).value_or(std::vector<Json>()) : std::vector<Json>();
  if (results.size() == 1 && results.front().is_array()) results = results.front().get<std::vector<Json>>();
  std::erase_if(results, [](const Json& value) { return value.is_null(); });
  // Old's own ids mean nothing to new or to the next run, so they are stored as references or labels.
  for (Json& value : results) {
    const auto offer = std::ranges::find_if(offers_, [&](const Offer& one) { return same_value(one.value, value); });
    value = offer != offers_.end() ? offer->reference(true) : comparer_.lens().show(player_.lead(), value, {});
  }
  return results;
}

bool Feedback::allows(const Event& event) const {
  const Choice* choice = plan_.find_choice(event);
  if (choice == nullptr || !plan_.has_conditions) return true;
  const auto resolved = [&](const Json& value) -> const Json& {
    const Json* found = referenced_id(value) != nullptr ? yields().find(value, "") : nullptr;
    return found != nullptr ? *found : value;
  };
  bool is_allowed = !choice->when || holds(*choice->when);
  visit_with_schema(*choice->args, event.args, [&](const Schema& schema, const Json& value) {
    if (!is_allowed || !schema.pick) return;
    is_allowed = std::ranges::any_of(
        picks(*schema.pick), [&](const Json& offered) { return same_value(resolved(offered), resolved(value)); });
  });
  return is_allowed;
}

}  // namespace ordeal
