#pragma once

#include "triage/triage.hpp"

namespace ordeal {

// The start of a later run: what has become of the findings that are accepted, stored or pending.
// `header` says which programs run.
void review_earlier_findings(Context& context, Ledger& ledger, Archive& archive, Triage& triage, const Story& header);

}  // namespace ordeal
