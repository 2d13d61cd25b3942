#pragma once

#include "report/merge.hpp"

namespace ordeal {

// What earlier runs left on disk. Each path is an output folder, a folder that holds some, or a result file.
// They may have been moved, and their runs killed. Nothing is written. Throws BadInput.
std::vector<NamedResult> read_runs(const std::vector<std::string>& paths);

}  // namespace ordeal
