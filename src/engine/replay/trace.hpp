#pragma once

#include "core/result.hpp"
#include "replay/excuses.hpp"
#include "replay/side.hpp"
#include "search/knowledge.hpp"

namespace ordeal {

// All that one run of one story showed.
struct Trace {
  Story story;  // the events that were played
  std::optional<StartFailure> start_failure;
  std::exception_ptr thrown;  // on its way from a worker

  // The first observation with a mismatch that nothing excuses: all its mismatches. It ended the story.
  std::vector<Mismatch> mismatches;
  std::vector<Mismatch> interface_mismatches;  // these end nothing
  std::vector<Excuse> excused;
  bool state_forked = false;        // an excused difference in state ended the story
  bool broke_precondition = false;  // an event's `when` or `pick` did not hold
  bool cut_short = false;           // the run was stopped from outside
  bool ended_by_crash = false;      // a crash inside an operation parted the sides, as it may
  bool met_until = false;
  bool reused_processes = false;
  // The story ended before its upgrade. Without that event a rerun would give the new side another program.
  Events unplayed_upgrade;
  std::string crash_note;  // how old fared at its own crash points, if it had to be tried

  Tally tally;
  Duration operation_time{};
  Duration skipped{};                   // by virtual time
  std::vector<Experience> experiences;  // one for each event, for the search
  std::vector<Circumstances> circumstances;

  // Only when asked for.
  Recording recording;
  std::vector<ShownStep> shown;
  std::vector<ShownStep> afterwards;
  PerSide<std::string> logs;

  // The story as it was played, or only so far, ready to be played again.
  Story playable_story(size_t most_events = SIZE_MAX) const {
    Story again = story;
    again.events.resize(std::min(again.events.size(), most_events));
    again.events.insert(again.events.end(), unplayed_upgrade.begin(), unplayed_upgrade.end());
    return again;
  }
  const Mismatch* first_mismatch() const { return mismatches.empty() ? nullptr : &mismatches.front(); }
};

}  // namespace ordeal
