#pragma once

#include "compare/step.hpp"
#include "compare/walk.hpp"
#include "core/mismatch.hpp"

namespace ordeal {

// Names a difference, so that the same one is known again in another story and on another machine.
Mismatch describe_difference(const Plan& plan, const Lens& lens, const Step& step, Difference difference);

// `path` with indexes as `[]` and keys that are data as `.*`. With `keep_last_index`, a final index stays.
std::string generalise_path(const Plan& plan, const Lens& lens, const Path& path, bool keep_last_index = false);

}  // namespace ordeal
