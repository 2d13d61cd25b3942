#pragma once

#include "core/diagnostic.hpp"
#include "core/result.hpp"
#include "report/page.hpp"

namespace ordeal {

std::string result_to_terminal(const Result& result, bool colour);
std::string diagnostics_to_terminal(const std::vector<Diagnostic>& diagnostics, bool colour);

void write_finding(Page& page, const Finding& finding);

}  // namespace ordeal
