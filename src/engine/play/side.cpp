#include "play/side.hpp"

#include <fmt/format.h>

namespace ordeal {

std::string StartFailure::describe() const {
  std::string text = fmt::format("{} did not start: {}\ncommand: {}", what, reason, command);
  return log.empty() ? text : text + "\nits last output:\n" + log;
}

std::optional<StartFailure> first_start_failure(PerSide<std::optional<StartFailure>> failures,
                                                std::optional<Role> only) {
  const Role role = failures.old_side ? Role::old_side : Role::new_side;
  std::optional<StartFailure>& failure = failures[role];
  if (failure && !failure->is_of_link && !only && !failures[other_role(role)]) failure->only_on = role;
  return std::move(failure);
}

}  // namespace ordeal
