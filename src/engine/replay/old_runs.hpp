#pragma once

#include "replay/likeness.hpp"

namespace ordeal {

// Plays a whole story, on fresh processes or on any.
using PlayStory = std::function<Trace(const Story&, const PlayOptions&, bool fresh)>;

// Thrown for a run of old that says nothing of it.
struct RunWasVoid {
  End end;
};

// Runs of old alone, each held against one side of a run that has been seen.
class OldRuns {
 public:
  // They play the first `length` events of `seen`, with old's ways as `options` has them.
  OldRuns(const Plan& plan, const PlayOptions& options, const PlayStory& play, const Trace& seen, Role role,
          size_t length);

  // With old going that way at the event `at`.
  Trace run(size_t at, const Event& way, size_t length = SIZE_MAX);
  Distance distance_to(const Trace& run) const { return distance_between(plan_, options_, seen_, role_, run); }
  size_t count() const { return count_; }

  // The way that old goes there unless `run` names another.
  const Event& way_at(size_t at) const { return story_.events[at]; }
  void set_way(size_t at, const Event& way) { story_.events[at] = way; }
  // Two requests that are sent at once come in any order. Before `end`, old is from now on given the order that fits.
  void pin_orders_before(size_t end);
  void use_fresh_processes() { is_fresh_ = true; }

 private:
  const Plan& plan_;
  const PlayOptions& options_;
  const PlayStory& play_;
  const Trace& seen_;
  Role role_;
  Story story_;
  bool is_fresh_ = false;
  size_t count_ = 0;
};

// The shortest hold that a service did not sit out.
std::optional<Duration> abandoned_hold(const Trace& trace);

}  // namespace ordeal
