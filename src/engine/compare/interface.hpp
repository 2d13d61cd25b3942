#pragma once

#include "compare/rule_cursor.hpp"
#include "core/observation.hpp"
#include "core/role.hpp"

namespace ordeal {

// If both observations hold an OpenAPI document as their interface: copies that differ there only in meaning.
// A `literal` rule on the interface asks for the documents as they are written.
std::optional<PerSide<Observation>> with_interface_meaning(PerSide<const Observation*> observations,
                                                           const RuleCursor& rules);

}  // namespace ordeal
