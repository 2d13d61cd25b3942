#pragma once

#include "triage/confirm.hpp"

// A mismatch that fresh processes do not show may need what the processes had served before: a leak, a counter that
// wraps, a cache that a wipe leaves behind.
namespace ordeal {

// Asks again, with those stories played first. They are JSON text, as a trace holds them. If the mismatch then shows
// every time, the story that comes back has the fewest of them that were found to be needed.
Confirmation confirm_with_history(Context& context, Inquiry inquiry, const std::vector<std::string>& served);

// Work that one story leaves in the background lands in the next by chance, also between equal programs. So a mismatch
// that needs earlier stories, and shows only in some attempts, counts as absent.
void demand_steadiness_of_history(Confirmation& confirmation);

// Whether the story has so much before it that every replay is costly.
bool has_long_history(const Story& story);

}  // namespace ordeal
