#pragma once

#include "compare/rule_cursor.hpp"
#include "core/observation.hpp"

namespace ordeal {

// The observation with everything that a `literal` rule names replaced by the text that it came as.
// Empty if there is no such rule. With `expected`, only where that holds text.
std::optional<Json> spell_out_literals(const Observation& observation, const RuleCursor& rules, const Json* expected);

}  // namespace ordeal
