#pragma once

#include "replay/play.hpp"

// The oracle for overlaps and sweeps: new's result must be one that old can give.
//
// A story says where to hold or which call to hit, in terms of new's calls. A rewrite makes other calls than old, so
// at such a junction the sides may part by right. When they differ at one or after it, old therefore plays the story
// again, alone, in each way that it can go there. All that new has shown is judged against each of those runs.
//
// If one agrees, the difference was none. The story is then played once more, with old going that way, so that what
// follows is compared too. If none agrees, the mismatch stands, and is shown against the way that comes closest.
namespace ordeal {

// Plays a whole story, on fresh processes or on any.
using PlayStory = std::function<Trace(const Story&, const PlayOptions&, bool fresh)>;

struct WaySettings {
  enum class Purpose {
    search,   // the story was generated, and a simpler one that shows the same will do
    shrink,   // the orders of an overlap are enough, since what comes of it is confirmed
    confirm,  // no shortcut may decide
  };

  Purpose purpose = Purpose::confirm;
  bool fresh = true;
};

// Gives what stands of `trace`, which is a run of `story` under `options`.
Trace hold_against_old_ways(const Plan& plan, const Story& story, const PlayOptions& options, WaySettings settings,
                            Trace trace, const PlayStory& play);

}  // namespace ordeal
