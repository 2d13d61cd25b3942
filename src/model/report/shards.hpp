#pragma once

#include "report/merge.hpp"

namespace ordeal {

// Which shards are there. It gives `sum` its seed, its time, and what there is to say about missing, repeated and
// mixed shards. True for each part that only repeats a shard, and so must not be counted.
std::vector<bool> take_roll_call(const std::vector<NamedResult>& parts, Result& sum);

}  // namespace ordeal
