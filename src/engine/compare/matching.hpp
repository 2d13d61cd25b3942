#pragma once

#include <cstddef>
#include <vector>

namespace ordeal {

// Gives each row of a square table its own column. As many rows as can be get a column at distance 0, so that
// a tolerance never fails for an unlucky first choice; the rest get the nearest that is left.
std::vector<size_t> closest_matching(const std::vector<std::vector<size_t>>& distances);

}  // namespace ordeal
