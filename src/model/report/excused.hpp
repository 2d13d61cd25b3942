#pragma once

#include "core/result.hpp"
#include "report/page.hpp"

namespace ordeal {

// What each rule, envelope and acceptance has hidden, in brief: those that hid most, each with one example.
void write_excused_briefly(Page& page, const Result& result);

// The distinct values that an entry which covers any value has taken in, and how to narrow it.
void write_absorbed(Page& page, const Result& result, const Acceptance& acceptance);

// The same as the first in full, with the rules that hid nothing. Empty if there is no rule at all.
std::string excused_to_text(const Result& result);

}  // namespace ordeal
