#pragma once

#include "compare/step.hpp"

namespace ordeal {

// For `replay --trace`: what each event sent to each side and got back, before any rule, and with secrets masked.
Json exchanges_in(const Plan& plan, const Recording& recording, std::optional<Role> only);

}  // namespace ordeal
