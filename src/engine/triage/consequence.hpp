#pragma once

#include "triage/context.hpp"

// Whether a mismatch follows from a known difference that had changed a value in state earlier in its story.
//
// Values cannot say: a stock that is one too low may make new refuse an order, and so may a bug. So the story is played
// with other arguments and with fewer events, in search of controls: runs in which the event that changed the value
// still works, and yet leaves the sides alike. The mismatch is a consequence if there are such runs, and none of them
// shows it. Where there is no control, the known difference comes with every such story. Calling the mismatch its
// consequence would then hide all that lies behind it, so it stands.
namespace ordeal {

// False if it is a finding whatever came before it.
bool may_be_consequence(const Mismatch& mismatch);

// `story` ends at the mismatch. Throws RerunFailed.
bool is_consequence(Context& context, const Story& story, const Mismatch& mismatch);

}  // namespace ordeal
