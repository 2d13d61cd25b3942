#include "replay/pipeline.hpp"

#include "plan/secrets.hpp"

namespace ordeal {

bool allows_pipelining(const Plan& plan) {
  const auto allows = [&](Role role) {
    return plan.programs[role].driver->pipelines && !plan.programs[role].needs_shim();
  };
  return std::ranges::all_of(both_roles, allows) && plan.probes.empty() && plan.links.empty() && !plan.has_conditions &&
         fault_names(plan.setup).empty();
}

bool may_be_pipelined(const Plan& plan, const Event& event) {
  if (!event.is_operation()) return false;
  const Operation& operation = *plan.find_operation(event.name);
  const auto is_one_request = [&](Role role) {
    const Call& call = operation.calls[role];
    return call.steps.size() == 1 && !call.steps.front().repeat_while && !call.await && call.yields.empty() &&
           call.connection.empty();
  };
  // A pipeline sends the arguments as the story has them.
  const bool holds_secret = !plan.secrets.empty() && !same_value(reveal_secrets(event.args, plan.secrets), event.args);
  return operation.takes.empty() && !holds_secret && std::ranges::all_of(both_roles, is_one_request);
}

}  // namespace ordeal
