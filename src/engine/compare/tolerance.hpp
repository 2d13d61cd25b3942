#pragma once

#include "plan/rule.hpp"

namespace ordeal {

// Whether both are numbers, or both are numbers written as text, and no further apart than the rule allows.
bool within_tolerance(const Json& old_value, const Json& new_value, const Rule& rule);

}  // namespace ordeal
