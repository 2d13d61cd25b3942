#pragma once

#include "compare/rule_cursor.hpp"
#include "core/role.hpp"

// What a protocol lets two programs write differently, and what only tells which library made a call.
//
// All of it stays in the observation, and is taken out as two values are compared. So a `literal` rule can ask for it,
// and a fixture that holds it still fits.
namespace ordeal {

enum class Spelled { reply_headers, call_headers, resp_calls, resp_call };

// Both values without such differences. Empty if they can be compared as they are.
std::optional<PerSide<Json>> without_spellings(Spelled what, PerSide<const Json*> values, const RuleCursor& rules);

}  // namespace ordeal
