#include "replay/old_runs.hpp"

#include "replay/junctions.hpp"

namespace ordeal {

std::optional<Duration> abandoned_hold(const Trace& trace) {
  std::optional<Duration> shortest;
  for (const Step& step : trace.recording.steps) {
    for (const Role role : both_roles) {
      const Interleaving& seen = step.observations[role].interleaving;
      if (seen.was_abandoned) shortest = std::min(seen.held_for, shortest.value_or(seen.held_for));
    }
  }
  return shortest;
}

OldRuns::OldRuns(const Plan& plan, const PlayOptions& options, const PlayStory& play, const Trace& seen, Role role,
                 size_t length)
    : plan_(plan), options_(options), play_(play), seen_(seen), role_(role), story_(seen.playable_story(length)) {
  story_.earlier.clear();
  for (const auto& [number, event] : options.old_events) {
    if (number <= length) story_.events[number - 1] = event;
  }
}

Trace OldRuns::run(size_t at, const Event& way, size_t length) {
  constexpr size_t most_shortenings_of_hold = 4;
  ++count_;
  Story story = story_;
  story.events.resize(std::min(length, story.events.size()));
  story.events[at] = way;
  PlayOptions alone{.learned = options_.learned, .only = Role::old_side, .past_mismatches = true};
  alone.real_time = options_.real_time;
  alone.longest_hold = options_.longest_hold;
  // Sides that run together wait for each other. Alone, old must be given all the time that it may need.
  alone.final_from = at + 1;
  for (size_t tries = 0;; ++tries) {
    Trace trace = play_(story, alone, is_fresh_);
    if (!trace.why_void().empty()) throw RunWasVoid{std::move(trace.end)};
    const auto abandoned = abandoned_hold(trace);
    if (!abandoned || tries == most_shortenings_of_hold) return trace;
    alone.longest_hold = *abandoned / 2;
  }
}

void OldRuns::pin_orders_before(size_t end) {
  for (size_t at = 0; at < end; ++at) {
    if (!is_sent_at_once(story_.events[at])) continue;
    for (const Event& way : plain_ways(story_.events[at])) {
      if (!distance_to(run(at, way, at + 2)).is_none()) continue;
      set_way(at, way);
      break;
    }
  }
}

}  // namespace ordeal
