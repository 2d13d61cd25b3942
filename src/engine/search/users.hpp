#pragma once

#include "core/access.hpp"
#include "search/dice.hpp"

namespace ordeal {

// Mostly the user who made what the event names, and sometimes another, or nobody. `users` are the plan's.
User choose_user(const std::vector<std::string>& users, const Makers& makers, const Event& event, Dice& dice);

}  // namespace ordeal
