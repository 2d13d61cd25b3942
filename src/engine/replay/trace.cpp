#include "replay/trace.hpp"

namespace ordeal {

std::string Trace::why_void() const {
  if (const auto* failed = ended<StartFailed>()) return failed->failure.describe();
  if (const auto* broken = ended<Broken>()) return "ordeal could not go on: " + broken->why;
  if (const auto* undecided = ended<Undecided>()) return undecided->why;
  return ended<Stopped>() != nullptr ? "the run was stopped" : "";
}

Story Trace::playable_story(size_t most_events) const {
  Story again = story;
  again.events.resize(std::min(again.events.size(), most_events));
  again.events.insert(again.events.end(), unplayed_upgrade.begin(), unplayed_upgrade.end());
  return again;
}

}  // namespace ordeal
