#include "replay/old_ways.hpp"

#include <fmt/format.h>

#include "replay/junctions.hpp"
#include "replay/likeness.hpp"

namespace ordeal {
namespace {

using namespace std::chrono_literals;
using Purpose = WaySettings::Purpose;

// Each round gets one junction further, unless new goes another way each time.
constexpr size_t spare_rounds = 12;
constexpr size_t most_shortenings_of_hold = 4;
// With no call to hold, old can only be sent both requests again and again. A search goes on for longer, since what it
// passes on by mistake is too rare to be confirmed or cleared.
constexpr size_t least_tries_at_once = 30;
constexpr size_t most_tries_at_once = 200;
constexpr Duration time_for_tries_at_once = 10s;

struct RunWasVoid {
  End end;
};

// The shortest hold that a service did not sit out.
std::optional<Duration> abandoned_hold(const Trace& trace) {
  std::optional<Duration> shortest;
  for (const Step& step : trace.recording.steps) {
    for (const Role role : both_roles) {
      if (const auto held = step.observations[role].interleaving.gave_up_after)
        shortest = std::min(*held, shortest.value_or(*held));
    }
  }
  return shortest;
}

bool is_sent_at_once(const Event& event) { return event.overlap && !event.overlap->hold && !event.overlap->in_turn; }

SharedRace race_at(const Events& events, size_t at) {
  SharedRace race{{events[at].name, events[at + 1].name}, events_to_json(events)};
  std::ranges::sort(race.operations);
  return race;
}

// Runs of old alone, each held against one side of a run that has been seen.
class OldRuns {
 public:
  OldRuns(const Plan& plan, const PlayOptions& options, const PlayStory& play, const Trace& seen, Role role,
          size_t length)
      : plan_(plan), options_(options), play_(play), seen_(seen), role_(role), story_(seen.playable_story(length)) {
    story_.earlier.clear();
    for (const auto& [number, event] : options.old_events) {
      if (number <= length) story_.events[number - 1] = event;
    }
  }

  // With old going that way at the event `at`.
  Trace run(size_t at, const Event& way, size_t length = SIZE_MAX) const {
    Story story = story_;
    story.events.resize(std::min(length, story.events.size()));
    story.events[at] = way;
    PlayOptions alone{.learned = options_.learned, .only = Role::old_side, .past_mismatches = true};
    alone.real_time = options_.real_time;
    alone.longest_hold = options_.longest_hold;
    // Sides that run together wait for each other. Alone, old must be given all the time that it may need.
    alone.final_from = at + 1;
    for (size_t tries = 0;; ++tries) {
      Trace trace = play_(story, alone, is_fresh);
      if (!trace.why_void().empty()) throw RunWasVoid{std::move(trace.end)};
      const auto abandoned = abandoned_hold(trace);
      if (!abandoned || tries == most_shortenings_of_hold) return trace;
      alone.longest_hold = *abandoned / 2;
    }
  }

  // Two requests that are sent at once come in any order. Before `end`, old is from now on given the order that fits.
  void pin_orders_before(size_t end) {
    for (size_t at = 0; at < end; ++at) {
      if (!is_sent_at_once(story_.events[at])) continue;
      for (const Event& way : plain_ways(story_.events[at])) {
        if (!distance_to(run(at, way, at + 2)).is_none()) continue;
        story_.events[at] = way;
        break;
      }
    }
  }

  Distance distance_to(const Trace& run) const { return distance_between(plan_, options_, seen_, role_, run); }
  const Event& own_way(size_t at) const { return story_.events[at]; }

  bool is_fresh = false;

 private:
  const Plan& plan_;
  const PlayOptions& options_;
  const PlayStory& play_;
  const Trace& seen_;
  Role role_;
  Story story_;
};

// Looks for a way in which old gives what new gave in one run.
class WaySearch {
 public:
  struct Way {
    size_t at = 0;
    Event event;
    Distance distance;
  };

  WaySearch(const Plan& plan, const PlayOptions& options, WaySettings settings, const PlayStory& play,
            const Trace& seen)
      : plan_(plan),
        options_(options),
        settings_(settings),
        play_(play),
        seen_(seen),
        junctions_(junctions_in(plan, seen.story.events)),
        old_(plan, options, play, seen, Role::new_side, seen.story.events.size()),
        least_distance_(old_.distance_to(seen)) {}

  // Gives whether it has found one.
  bool run() {
    const size_t latest = junctions_.back();
    const bool is_at_junction = seen_.story.events.size() <= latest + 2;
    old_.pin_orders_before(latest);
    if (is_at_junction && try_cheap_ways(latest)) return true;
    if (settings_.purpose == Purpose::shrink) return !is_at_junction && try_cheap_ways(latest);
    if (shows_without_junctions_before(SIZE_MAX)) return false;
    if ((!is_at_junction && try_cheap_ways(latest)) || try_holds(latest)) return true;

    // An earlier junction may have left the sides apart in what no probe shows.
    if (junctions_.size() > 1 && !shows_without_junctions_before(latest)) {
      for (auto at = junctions_.rbegin() + 1; at != junctions_.rend(); ++at) {
        if (try_cheap_ways(*at) || try_holds(*at)) return true;
      }
    }
    return settings_.purpose == Purpose::confirm && settings_.fresh && try_again_if_wipe_misleads(latest);
  }

  // The one that agrees, or else the nearest that is nearer than the way which old took in the run itself.
  std::optional<Way> closest;
  // A run of a story with fewer junctions, which shows the same mismatch.
  std::optional<Trace> simpler;
  size_t tries = 0;
  bool fits_neither_order = false;

 private:
  bool take(size_t at, const Event& way, const Trace& run, bool may_be_closest) {
    ++tries;
    const Distance distance = old_.distance_to(run);
    if (distance.is_none() || (may_be_closest && distance < least_distance_)) {
      least_distance_ = distance;
      closest = {at, way, distance};
    }
    return distance.is_none();
  }

  // Only these are ever shown as the closest, so that shrinking, which tries no others, sees the same mismatch.
  bool try_cheap_ways(size_t at) {
    const Event& junction = seen_.story.events[at];
    const bool is_latest = at == junctions_.back();
    holds_.clear();
    for (const Event& way : plain_ways(junction)) {
      const Trace run = old_.run(at, way);
      if (take(at, way, run, is_latest)) return true;
      std::ranges::move(ways_at_calls(plan_, junction, at, run), std::back_inserter(holds_));
    }
    fits_neither_order = fits_neither_order || junction.overlap;
    return !junction.overlap && std::ranges::any_of(std::exchange(holds_, {}), [&](const Event& way) {
      return take(at, way, old_.run(at, way), is_latest);
    });
  }

  // For right after `try_cheap_ways`.
  bool try_holds(size_t at) {
    const auto agrees = [&](const Event& way) { return take(at, way, old_.run(at, way), false); };
    if (std::ranges::any_of(holds_, agrees)) return true;
    const Event& junction = seen_.story.events[at];
    if (!is_sent_at_once(junction)) return false;
    const Deadline enough = deadline_in(settings_.purpose == Purpose::search ? time_for_tries_at_once : 0s);
    for (size_t done = 0; done < least_tries_at_once || (done < most_tries_at_once && Clock::now() < enough); ++done) {
      if (agrees(junction)) return true;
    }
    return false;
  }

  bool shows_without_junctions_before(size_t end) {
    Story story = seen_.playable_story();
    story.events = without_junctions(plan_, story.events, end);
    PlayOptions options{.learned = options_.learned, .known = options_.known, .real_time = options_.real_time};
    options.longest_hold = options_.longest_hold;
    Trace trace = play_(story, options, false);
    const Mismatch* first = trace.first_mismatch();
    if (first == nullptr || first->signature != seen_.first_mismatch()->signature) return false;
    // With a junction left, it has to be at the same event, or it might be another that old can explain.
    if (end != SIZE_MAX && trace.story.events.size() < story.events.size() - seen_.unplayed_upgrade.size())
      return false;
    simpler = std::move(trace);
    return true;
  }

  // Old has run on wiped processes. If those do not even give what fresh ones gave in the same way, they prove nothing.
  bool try_again_if_wipe_misleads(size_t at) {
    const Event& own = old_.own_way(at);
    if (!plan_.can_reuse_processes(seen_.story) || is_sent_at_once(own) ||
        distance_between(plan_, options_, seen_, Role::old_side, old_.run(at, own)).is_none()) {
      return false;
    }
    old_.is_fresh = true;
    return try_cheap_ways(at) || try_holds(at);
  }

  const Plan& plan_;
  const PlayOptions& options_;
  WaySettings settings_;
  const PlayStory& play_;
  const Trace& seen_;
  std::vector<size_t> junctions_;
  OldRuns old_;
  Distance least_distance_;
  Events holds_;  // at old's calls in the junction that was tried last
};

// One story, played until old's ways have nothing more to say of it.
class WayFinder {
 public:
  WayFinder(const Plan& plan, Story story, PlayOptions options, WaySettings settings, const PlayStory& play)
      : plan_(plan), story_(std::move(story)), options_(std::move(options)), settings_(settings), play_(play) {}

  Trace run(Trace trace) {
    const size_t most_rounds = spare_rounds + junctions_in(plan_, story_.events).size();
    for (size_t round = 0; is_in_question(trace); ++round) {
      if (round == most_rounds) {
        trace.end = abandoned_hold(trace) ? End(Undecided{*trace.ended<Mismatched>(), "a service gives up at any hold"})
                                          : Parted{Parted::Cause::another_way};
      } else if (!ask_about(trace)) {
        break;
      }
    }
    if (options_.checks_overlap && trace.ended<Completed>() != nullptr) look_for_shared_races(trace);
    for (const SharedRace& race : shared_races_) trace.tally.add_shared_race(race);
    if (has_overlap(trace.story.events) || !options_.old_events.empty()) trace.repeatable_events = repeatable_events();
    for (Event& event : trace.story.events) {
      if (event.overlap) event.overlap->in_turn = false;
    }
    return trace;
  }

 private:
  // A missed `expect` is a miss whichever way old goes.
  bool is_in_question(const Trace& trace) const {
    const Mismatch* first = trace.first_mismatch();
    return first != nullptr && first->side.empty() && !junctions_in(plan_, trace.story.events).empty();
  }

  Events repeatable_events() const {
    Events events = story_.events;
    for (const auto& [number, event] : options_.old_events) events[number - 1] = event;
    return in_turn(std::move(events));
  }

  Trace play_again() const { return play_(story_, options_, settings_.fresh); }

  // Gives whether the trace that it leaves may need asking about in its turn.
  bool ask_about(Trace& trace) {
    // A result that a timer has decided says nothing of either side. A shorter hold gives one that does.
    if (const auto abandoned = abandoned_hold(trace)) {
      options_.longest_hold = std::min(options_.longest_hold, *abandoned) / 2;
      trace = play_again();
      return true;
    }
    WaySearch search(plan_, options_, settings_, play_, trace);
    try {
      if (search.run()) return go_on(trace, *search.closest);
    } catch (const RunWasVoid& failed) {
      // Until both orders have been ruled out, a difference here is as ordinary as the end of a story that is cut
      // short.
      const bool is_stop = std::holds_alternative<Stopped>(failed.end);
      trace.end =
          is_stop && search.fits_neither_order
              ? Undecided{*trace.ended<Mismatched>(), "the run was stopped while old was tried in its other ways"}
              : failed.end;
      return false;
    }
    if (search.simpler && settings_.purpose == Purpose::search) {
      story_ = search.simpler->story;
      options_.old_events.clear();
      trace = std::move(*search.simpler);
      return !junctions_in(plan_, story_.events).empty();
    }
    if (search.closest) show_against(trace, *search.closest);
    if (!search.simpler && settings_.purpose == Purpose::confirm && trace.first_mismatch() != nullptr)
      trace.notes.push_back(fmt::format("old gives this in none of the {} ways in which it was tried", search.tries));
    return false;
  }

  bool go_on(Trace& trace, const WaySearch::Way& way) {
    options_.old_events[way.at + 1] = way.event;
    if (way.event.overlap && !way.event.overlap->in_turn) shared_races_.push_back(race_at(trace.story.events, way.at));
    if (trace.story.events.size() < story_.events.size()) {
      // These have been judged. Sent at once again they would come in yet another order, and the story might never end.
      for (size_t at = 0; at < trace.story.events.size(); ++at) {
        if (!is_sent_at_once(story_.events[at])) continue;
        story_.events[at].overlap->in_turn = true;
        options_.old_events.erase(at + 1);
      }
      trace = play_again();
      return true;
    }
    trace.end = Completed{};
    return false;
  }

  // New need not do the same again after two requests that were sent at once.
  void show_against(Trace& trace, const WaySearch::Way& way) {
    if (way.event.overlap && !story_.events[way.at].overlap->hold) return;
    const auto before = options_.old_events;
    options_.old_events[way.at + 1] = way.event;
    Trace again = play_again();
    if (again.first_mismatch() != nullptr && again.story.events.size() == trace.story.events.size() &&
        !abandoned_hold(again)) {
      trace = std::move(again);
    } else {
      options_.old_events = before;
    }
  }

  void look_for_shared_races(const Trace& trace) {
    constexpr size_t events_that_follow = 2;
    const std::vector<Step>& steps = trace.recording.steps;
    const std::vector<size_t> junctions = junctions_in(plan_, trace.story.events);
    for (size_t place = 1; place < steps.size() && !abandoned_hold(trace); ++place) {
      const Step& second = steps[place];
      if (!second.overlap || second.overlap->lane == 0 || second.skipped) continue;
      const size_t at = second.number - 2;
      if (options_.old_events.contains(at + 1) || trace.story.events[at].overlap->in_turn ||
          !options_.checks_overlap(steps[place - 1], second))
        continue;
      const auto next = std::ranges::upper_bound(junctions, at);
      const size_t length =
          std::min(second.number + events_that_follow, next != junctions.end() ? *next : trace.story.events.size());
      OldRuns old(plan_, options_, play_, trace, Role::old_side, length);
      const auto agrees = [&](const Event& way) { return old.distance_to(old.run(at, way)).is_none(); };
      // Noise that has no rule yet would make old differ from itself in any way, the same one too.
      const auto is_repeated = [&] { return !old.own_way(at).overlap->hold || agrees(old.own_way(at)); };
      try {
        old.pin_orders_before(at);
        if (std::ranges::none_of(plain_ways(trace.story.events[at]), agrees) && is_repeated())
          shared_races_.push_back(race_at(trace.playable_story(length).events, at));
      } catch (const RunWasVoid&) {
        return;
      }
    }
  }

  const Plan& plan_;
  Story story_;
  PlayOptions options_;
  WaySettings settings_;
  const PlayStory& play_;
  std::vector<SharedRace> shared_races_;
};

}  // namespace

Trace hold_against_old_ways(const Plan& plan, const Story& story, const PlayOptions& options, WaySettings settings,
                            Trace trace, const PlayStory& play) {
  if (options.only || options.past_mismatches || junctions_in(plan, trace.story.events).empty()) return trace;
  if (settings.purpose != Purpose::search) {
    Story whole = story;
    drop_broken_overlaps(whole.events);
    // It may have got a wait by lingering.
    if (trace.story.events.size() > whole.events.size()) whole.events = trace.story.events;
    return WayFinder(plan, std::move(whole), options, settings, play).run(std::move(trace));
  }

  Story whole = trace.playable_story();
  std::ranges::copy(trace.unplayed_sequel, std::back_inserter(whole.events));
  PlayOptions again = options;
  again.lingers = nullptr;
  Trace judged = WayFinder(plan, std::move(whole), again, settings, play).run(trace);
  // What the search learns and counts comes from the run in which the story was written.
  trace.tally.shared_races = std::move(judged.tally.shared_races);
  if (judged.first_mismatch() != nullptr || judged.ended<Undecided>() != nullptr) {
    judged.tally = std::move(trace.tally);
    judged.contexts.clear();
    return judged;
  }
  if (trace.first_mismatch() != nullptr)
    trace.end = judged.why_void().empty() ? Parted{Parted::Cause::another_way} : judged.end;
  return trace;
}

}  // namespace ordeal
