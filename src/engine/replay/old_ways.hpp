#pragma once

#include "replay/way_search.hpp"

// The oracle for overlaps and sweeps: new's result must be one that old can give.
//
// A story says where to hold or which call to hit, in terms of new's calls. A rewrite makes other calls than old, so
// at such a junction the sides may part by right. When they differ at one or after it, old therefore plays the story
// again, alone, in each way that it can go there. All that new has shown is judged against each of those runs.
//
// If one agrees, the difference was none. The story is then played once more, with old going that way, so that what
// follows is compared too. If none agrees, the mismatch stands, and is shown against the way that comes closest.
namespace ordeal {

// Gives what stands of `trace`, which is a run of `story` under `options`.
Trace hold_against_old_ways(const Plan& plan, const Story& story, const PlayOptions& options, WaySettings settings,
                            Trace trace, const PlayStory& play);

}  // namespace ordeal
