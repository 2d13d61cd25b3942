#pragma once

#include <string>

#include "search/dice.hpp"

namespace ordeal {

// Text that is meant to match a regular expression; the caller checks. Without dice, the simplest such text.
std::string text_for_pattern(std::string_view pattern, Dice* dice, size_t longest_repeat = 4);

}  // namespace ordeal
