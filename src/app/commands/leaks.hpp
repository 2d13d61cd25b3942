#pragma once

#include "triage/context.hpp"

// How `check` finds state that one story leaves for the next.
namespace ordeal {

// On fresh processes, with every event played and recorded, whatever differs.
RunRequest whole_story_request(const Context& context, Story story);
// Throws RerunFailed if the run says nothing of the sides.
Trace play_whole(Context& context, const RunRequest& request);

// `before` is the run's first start, with no events, and `sample` the story that followed it. Each leak becomes a
// doubt. Gives how long that story takes on wiped processes, if it can be played on those.
std::optional<Duration> look_for_leaks(Context& context, Ledger& ledger, const Trace& before, const Trace& sample);

}  // namespace ordeal
