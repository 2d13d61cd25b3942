#include "replay/old_ways.hpp"

#include <fmt/format.h>

#include "replay/junctions.hpp"

namespace ordeal {
namespace {

using namespace std::chrono_literals;
using Purpose = WaySettings::Purpose;

// Each round gets one junction further, unless new goes another way each time.
constexpr size_t spare_rounds = 12;

Duration longest_in(const Trace& trace, const std::function<Duration(const Observation&)>& measure) {
  Duration longest{};
  for (const Step& step : trace.recording.steps) {
    for (const Role role : both_roles)
      longest = step.overlap ? std::max(longest, measure(step.observations[role])) : longest;
  }
  return longest;
}

// A typing mistake in a route would turn a story about a race into one without.
void note_missed_aims(const Plan& plan, Trace& trace) {
  const Events& events = trace.story.events;
  for (const size_t at : junctions_in(plan, events)) {
    const auto is_held = [&](const Step& step) {
      return step.number == at + 2 && step.observations.new_side.interleaving.was_held;
    };
    const bool is_reached = events[at].overlap
                                ? !events[at].overlap->hold || std::ranges::any_of(trace.recording.steps, is_held)
                                : std::ranges::any_of(calls_under_sweep(trace, at, Role::new_side), &MadeCall::was_hit);
    if (!is_reached)
      trace.notes.push_back(
          fmt::format("new never made the call that event {} aims at", written_count(events, at + 1)));
  }
}

SharedRace race_at(const Events& events, size_t at) {
  SharedRace race{{events[at].name, events[at + 1].name}, events_to_json(events)};
  std::ranges::sort(race.operations);
  return race;
}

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
    if (settings_.purpose == Purpose::confirm && trace.ended<Completed>() != nullptr) note_missed_aims(plan_, trace);
    for (const SharedRace& race : shared_races_) trace.tally.add_shared_race(race);
    if (has_overlap(trace.story.events) || !options_.old_events.empty()) trace.repeatable_events = repeatable_events();
    for (Event& event : trace.story.events) {
      if (event.overlap) event.overlap = {.hold = event.overlap->hold};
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
    if (shorten_long_holds(trace)) return true;
    WaySearch search(plan_, options_, settings_, play_, trace);
    try {
      if (search.run()) return go_on(trace, search.closest);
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
    if (search.has_left_ways_untried && settings_.purpose == Purpose::confirm) {
      trace.end = Undecided{*trace.ended<Mismatched>(),
                            "its overlaps and sweeps give old too many ways to try; `ordeal shrink` may help"};
      return false;
    }
    if (!search.closest.empty()) show_against(trace, search.closest.begin()->first, search.closest.begin()->second);
    if (!search.simpler && settings_.purpose == Purpose::confirm && trace.first_mismatch() != nullptr)
      trace.notes.push_back(fmt::format("old gives this in none of the {} ways in which it was tried", search.tries()));
    return false;
  }

  // An operation that waits for a lock with a timeout or a lease ends too, but only because the hold has outlasted
  // that. So the hold is cut down to what the operations need when nothing is in their way. Gives whether it has played
  // again.
  bool shorten_long_holds(Trace& trace) {
    constexpr Duration harmless = 100ms;
    constexpr int times_the_need = 3;
    const Duration held = longest_in(trace, [](const Observation& seen) { return seen.interleaving.held_for; });
    if (held <= harmless || std::exchange(has_measured_need_, true)) return false;
    const Story serial = trace.story.with_events(in_turn(trace.playable_story().events));
    const Trace unhindered = play_(serial, {.learned = options_.learned, .past_mismatches = true}, settings_.fresh);
    const Duration enough = harmless + times_the_need * longest_in(unhindered, &Observation::took);
    if (held <= enough) return false;
    options_.longest_hold = enough;
    trace = play_again();
    // On a busy machine it may have been load that made the hold long, and a second try may then get through in time.
    if (trace.ended<Completed>() != nullptr) trace = play_again();
    return true;
  }

  bool go_on(Trace& trace, const WaySearch::Ways& ways) {
    for (const auto& [at, way] : ways) {
      options_.old_events[at + 1] = way;
      if (ways.size() == 1 && way.overlap && !way.overlap->in_turn)
        shared_races_.push_back(race_at(trace.story.events, at));
    }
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

  void show_against(Trace& trace, size_t at, const Event& way) {
    const auto before = options_.old_events;
    options_.old_events[at + 1] = way;
    // New need not do the same again after two requests that were sent at once. It gets the same order, which shows a
    // difference that takes no race, such as a token that has no rule yet.
    Story story = story_;
    if (is_sent_at_once(story.events[at])) story.events[at] = way;
    Trace again = play_(story, options_, settings_.fresh);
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
      const auto is_repeated = [&] { return !old.way_at(at).overlap->hold || agrees(old.way_at(at)); };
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
  bool has_measured_need_ = false;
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
