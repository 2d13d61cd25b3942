#pragma once

#include "play/player.hpp"

// Waiting for what a side does after it has replied.
//
// Within a story ordeal waits only while the sides disagree, since anything more would cost every event its `settle`.
// That alone would miss whatever neither side has done yet, and a story is often over in milliseconds. So some stories
// linger at their end, and are compared once more.
namespace ordeal {

// The places in a step at which the sides differ, from each other or from an `expect`.
using Disagreements = std::function<std::vector<Path>(const Step&)>;

struct Settling {
  Duration at_least{};          // even for a probe that has no `settle`
  bool even_if_agreed = false;  // for a side that runs alone, and so has nothing to agree with
  bool for_fixture = false;     // it will be held to an `expect`, by a run that may not wait at all
};

// Asks each probe again while it differs, for as long as its `settle` allows. That is when background work
// is done, so the calls that come meanwhile are added to the step.
void settle_probes(Player& player, Step& step, const Disagreements& disagreements, const Settling& settling = {});

// A wait after the story's last event. What one side does just before its end, the other may do just after, so a
// difference gets some more time to go away.
Step linger(Player& player, const Story& story, Duration duration, const Disagreements& disagreements);

// The waits that a story of this plan lingers in, one after the other. None if the plan turns that off.
std::vector<Duration> lingering_waits(const Plan& plan);

}  // namespace ordeal
