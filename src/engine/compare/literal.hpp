#pragma once

#include "compare/rule_cursor.hpp"
#include "core/observation.hpp"
#include "core/role.hpp"

namespace ordeal {

// The observation with everything that a `literal` rule names replaced by the text that it came as.
// Empty if there is no such rule. With `expected`, only where that holds text.
std::optional<Json> spell_out_literals(const Observation& observation, const RuleCursor& rules, const Json* expected);

// A probe's file or output is parsed if it is JSON, but may not be meant as that: version 1.10 is not version 1.1.
// Where the values are equal and the texts differ in more than layout, this gives both observations with the texts in
// their place.
std::optional<PerSide<Json>> spell_out_probes(PerSide<const Observation*> observations, PerSide<const Json*> values);

}  // namespace ordeal
