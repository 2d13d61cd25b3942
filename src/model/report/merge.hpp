#pragma once

#include "core/result.hpp"

namespace ordeal {

struct NamedResult {
  std::string name;  // where it was read from
  Result result;
};

// One result for shards or whole runs of a plan: each finding once, coverage summed. A missing shard is a doubt,
// and a repeated one counts once. Throws BadInput if the plans differ.
Result merge_results(std::vector<NamedResult> parts);

}  // namespace ordeal
