#pragma once

#include "triage/context.hpp"

namespace ordeal {

// Asks old about what passed as noise in a run, as far as that is in question. Gives whether a rule has been narrowed,
// so that the story has to be judged again. Throws RerunFailed.
bool audit(Context& context, const Trace& trace, const PlayOptions& how);

}  // namespace ordeal
