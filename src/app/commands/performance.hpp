#pragma once

#include "triage/context.hpp"

namespace ordeal {

// The stories that the plan's budget names, if it names any. Throws BadInput, so it is called before anything starts.
std::vector<Story> read_budget_stories(const Plan& plan);

// Times the operations of `stories` on each side and adds the verdict to the result. Without stories it makes some.
void measure_performance(Context& context, Ledger& ledger, const Story& header, std::vector<Story> stories);

}  // namespace ordeal
