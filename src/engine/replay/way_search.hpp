#pragma once

#include "replay/old_runs.hpp"

namespace ordeal {

struct WaySettings {
  enum class Purpose {
    search,   // the story was generated, and a simpler one that shows the same will do
    shrink,   // the cheap ways at the latest junction are enough, since what comes of it is confirmed
    confirm,  // no shortcut may decide
  };

  Purpose purpose = Purpose::confirm;
  bool fresh = true;
};

// Looks for ways in which old gives what new gave in one run that has ended in a mismatch.
class WaySearch {
 public:
  using Ways = std::map<size_t, Event>;  // by the place of the junction

  WaySearch(const Plan& plan, const PlayOptions& options, WaySettings settings, const PlayStory& play,
            const Trace& seen);

  // Gives whether it has found them. Throws RunWasVoid.
  bool run();
  size_t tries() const { return old_.count(); }

  // Those that agree, or else one that comes nearer than the way which old took in the run itself.
  Ways closest;
  // A run of a story with fewer junctions, which shows the same mismatch.
  std::optional<Trace> simpler;
  bool fits_neither_order = false;
  bool has_left_ways_untried = false;

 private:
  bool take(size_t at, const Event& way, const Trace& run, bool may_be_closest);
  bool try_cheap_ways(size_t at);
  bool try_holds(size_t at);
  bool try_earlier_junctions();
  bool try_combinations(size_t index, size_t most_tries);
  bool try_again_if_wipe_misleads(size_t at);
  bool shows_the_same(Events events);

  const Plan& plan_;
  const PlayOptions& options_;
  WaySettings settings_;
  const PlayStory& play_;
  const Trace& seen_;
  std::vector<size_t> junctions_;
  OldRuns old_;
  Distance least_distance_;
  Events holds_;  // at old's calls in the overlap whose cheap ways were tried last
};

}  // namespace ordeal
