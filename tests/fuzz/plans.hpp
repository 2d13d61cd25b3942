#pragma once

#include "plan/load.hpp"

namespace ordeal::fuzz {

// With made-up files and environment, so nothing outside is read. Throws BadInput.
std::shared_ptr<const Plan> plan_in(std::string_view text, const std::string& file = "plan.json");

// A small plan with the operations `get` and `put`, the fault `crash`, a var and a world.
std::shared_ptr<const Plan> small_plan(const std::string& file = "plan.json");

}  // namespace ordeal::fuzz
