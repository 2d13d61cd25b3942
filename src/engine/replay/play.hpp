#pragma once

#include "replay/lockstep.hpp"
#include "search/generator.hpp"

namespace ordeal {

Trace replay_story(const Plan& plan, Stage& stage, const Story& story, const PlayOptions& options);

// Plays a story as the generator writes it. `header` is the story without its events.
Trace play_new_story(const Plan& plan, Stage& stage, Generator& generator, const Story& header,
                     const PlayOptions& options);

}  // namespace ordeal
