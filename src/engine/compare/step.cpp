#include "compare/step.hpp"

namespace ordeal {

Json condition_input(const Json& observation, const Step& step, const Json& vars) {
  Json input = observation;
  const bool is_start = step.event.is_operation() && step.event.name.empty();
  append_member(input, "event", is_start ? Json() : event_to_json(step.event));
  append_member(input, "faults", step.faults);
  append_member(input, "var", vars);
  return input;
}

const QueryInput& BothSidesInput::get() {
  if (!input_) {
    json_ = condition_input(observations_.old_side->value, step_, vars_);
    for (const Role role : both_roles) append_member(json_, role_name(role), observations_[role]->value);
    input_.emplace(json_);
  }
  return *input_;
}

bool applies_to(const Selector& selector, const Step& step, BothSidesInput& input) {
  const auto names_it = [&](const std::string& name) {
    // The state and the effects after an overlap are the doing of both operations.
    const bool is_of_other = step.overlap && name == step.overlap->other && !selector.text.starts_with(".outcome");
    return name == step.event.name || is_of_other || step.lingers_after.contains(name);
  };
  return (selector.in.empty() || std::ranges::any_of(selector.in, names_it)) &&
         (!selector.when || selector.when->holds(input.get()));
}

}  // namespace ordeal
