#pragma once

#include "core/result.hpp"

namespace ordeal {

// What `--json` prints and result.json holds.
Json result_to_json(const Result& result);
Json finding_to_json(const Finding& finding);

}  // namespace ordeal
