#pragma once

#include "changes/arguments.hpp"
#include "triage/context.hpp"

namespace ordeal {

// Plays stories that are a little other than a minimal one, on wiped processes, to learn what its mismatch needs.
class Variations {
 public:
  // `story` ends at `mismatch`.
  Variations(Context& context, Story story, Mismatch mismatch);

  // Each throws RerunFailed if a run says nothing, as when time is up.
  std::vector<Trace> play(const std::vector<Story>& stories);
  Trace play(const Events& events) { return std::move(play({story_.with_events(events)}).front()); }

  // Whether the run has the mismatch at the last of so many events.
  bool shows_it(const Trace& trace, size_t length) const;
  // Whether it played that event, with no mismatch before it.
  bool has_played(const Trace& trace, size_t length) const;

  const Story& story() const { return story_; }
  const Mismatch& mismatch() const { return mismatch_; }
  size_t runs() const { return runs_; }

 private:
  Trace play_past_others(RunRequest request, Trace trace);

  Context& context_;
  Story story_;
  Mismatch mismatch_;
  size_t runs_ = 0;
};

// A few values that the argument could have in place of its own, near ones first. An empty one leaves it out.
std::vector<std::optional<Json>> other_values(const ArgumentSite& site);

}  // namespace ordeal
