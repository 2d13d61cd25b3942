#pragma once

#include "campaign/confirm.hpp"

namespace ordeal {

// A mismatch that was seen with waits skipped must show without that too, where the story is short enough to try.
// If it does not, the judgement becomes `absent`.
void confirm_in_real_time(Session& session, const Inquiry& inquiry, Judgement& judgement);

}  // namespace ordeal
