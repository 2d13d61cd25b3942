#pragma once

#include <cstddef>
#include <functional>
#include <vector>

// Which items of a longer list are the partners of a shorter one's. The items that are left over are the extra ones.
namespace ordeal {

// It is given a place in the shorter list and one in the longer, and gives 0 for items that agree.
using ItemDistance = std::function<size_t(size_t, size_t)>;

// Both give, for each place in the shorter list, a place in the longer.
std::vector<size_t> align_in_order(size_t shorter, size_t longer, const ItemDistance& distance);
std::vector<size_t> align_in_any_order(size_t shorter, size_t longer, const ItemDistance& distance);

}  // namespace ordeal
