#pragma once

#include "triage/confirm.hpp"

namespace ordeal {

// A mismatch that was seen with waits skipped must show without that too, where its story is short enough to try. If it
// does not, it becomes `not_judged`. A note says which it was. Throws RerunFailed.
void confirm_in_real_time(Context& context, const Inquiry& inquiry, Confirmation& confirmation);

}  // namespace ordeal
