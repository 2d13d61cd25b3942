#pragma once

#include "compare/comparer.hpp"
#include "play/side.hpp"

// What new is held to. There are three oracles: it must equal old, meet the story's `expect`, or, where old has more
// than one right answer, give one of them (one_of_old.hpp).
namespace ordeal {

// Where the step is missed by the first two, `expect` first. With `only`, that side is held to `expect` alone.
// Ids that meet for the first time are paired in `comparer`.
std::vector<Mismatch> find_mismatches(const Plan& plan, Comparer& comparer, const Step& step, std::optional<Role> only);

// A probe that only one side has is recorded, but cannot be compared. Empty if the step holds none.
std::optional<Step> without_lone_probes(const Plan& plan, const Step& step);

// For a side that did not start where the other did. Its signature names the story's world.
Mismatch mismatch_of_start(const Plan& plan, const Story& story, Role failed);

}  // namespace ordeal
