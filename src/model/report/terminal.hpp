#pragma once

#include "core/diagnostic.hpp"
#include "core/result.hpp"
#include "report/causes.hpp"
#include "report/page.hpp"

namespace ordeal {

std::string result_to_terminal(const Result& result, bool colour);
std::string diagnostics_to_terminal(const std::vector<Diagnostic>& diagnostics, bool colour);
std::string warning_to_terminal(const Diagnostic& warning, bool colour);

// Its leader in full, and the others in brief.
void write_cause(Page& page, const Cause& cause);
void write_trace(Page& page, const Replayed& replayed);

// Parts of the terminal's report, without colour, for the other reports to quote.
std::string finding_to_text(const Finding& finding);
std::string cause_to_text(const Cause& cause);
// Notes, doubts, what was replayed, and what was set aside.
std::string remarks_to_text(const Result& result);

}  // namespace ordeal
