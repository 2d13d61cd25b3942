#pragma once

#include "core/result.hpp"

namespace ordeal {

// What `--json` prints and result.json holds.
Json result_to_json(const Result& result);
Json finding_to_json(const Finding& finding);

// The reverse. Throws BadInput, which says what is wrong but not with which file.
Result result_from_json(const Json& json);

}  // namespace ordeal
