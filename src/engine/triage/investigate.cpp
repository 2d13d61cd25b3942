#include "triage/investigate.hpp"

#include <fmt/format.h>

#include "changes/change.hpp"
#include "compare/times.hpp"
#include "judge/judge.hpp"
#include "plan/slices.hpp"
#include "report/wording.hpp"
#include "triage/history.hpp"

namespace ordeal {
namespace {

constexpr size_t attempts_of_first_look = 2;
constexpr size_t most_attempts_of_first_look = 8;

Confirmation confirm_fully(Context& context, const Investigation& investigation, const Story& story, Mismatched seen) {
  return confirm(context, {story, std::move(seen), investigation.inquiry.attempts, attempts_for_a_sighting(context)});
}

// The interface and a failed start have no events to lose.
bool can_shrink(const Confirmation& confirmed) {
  return confirmed.mismatch.observed_in() != Contract::interface && !confirmed.mismatch.is_failed_start() &&
         !has_long_history(confirmed.trace.story);
}

// Whether it was new's value, and not old's, that old gives on fresh processes.
bool has_old_strayed(const Mismatch& seen, const Trace& fresh) {
  if (seen.position >= fresh.shown.size() || !seen.values.new_side) return false;
  const Json* usual = find_at(fresh.shown[seen.position].observations.old_side, seen.path);
  return usual != nullptr && same_value(*usual, *seen.values.new_side);
}

Confirmation look_first(Context& context, const Investigation& investigation, bool will_shrink) {
  Inquiry inquiry = investigation.inquiry;
  if (will_shrink) {
    inquiry.is_first_look = true;
    inquiry.attempts = attempts_of_first_look;
    // A mismatch that was only just seen will soon be seen again if it is flaky, and then gets another look.
    if (inquiry.seen && inquiry.seen->step && !investigation.has_come_before)
      inquiry.attempts_if_absent = std::min(inquiry.attempts_if_absent, most_attempts_of_first_look);
  }
  Confirmation first = confirm(context, inquiry);
  if (first.kind != Confirmation::Kind::absent || investigation.served.empty()) return first;
  Confirmation with_history = confirm_with_history(context, inquiry, investigation.served);
  if (with_history.kind != Confirmation::Kind::absent) return with_history;
  if (!has_old_strayed(*inquiry.suspect(), first.trace)) return first;
  // No history explains it, so what old said on used processes is something that old says.
  inquiry.was_on_used_processes = false;
  inquiry.attempts_if_absent = attempts_of_first_look + 1;
  inquiry.attempts = attempts_of_first_look;
  Confirmation again = confirm(context, std::move(inquiry));
  return again.kind == Confirmation::Kind::excused ? again : first;
}

// Shrinks from `start`, and confirms what comes of it. Gives false if that has lost the mismatch.
bool shrink_and_confirm(Context& context, const Investigation& investigation, const ShrinkSettings& settings,
                        const Confirmation& start, bool fresh, Conclusion& conclusion) {
  Shrinker shrinker(context, start, fresh, investigation.shrink_until);
  const Shrunk shrunk = shrinker.shrink(settings);
  const Story story = start.trace.story.with_events(renumber(*context.plan, shrunk.events));
  if (investigation.on_shrunk) conclusion.known_as = investigation.on_shrunk(shrinker, shrunk, story);
  conclusion.replays += shrinker.replays();
  if (conclusion.known_as) return true;

  const Confirmation& last = conclusion.confirmation =
      confirm_fully(context, investigation, story, {{*shrunk.verdict.mismatch}});
  conclusion.minimal = shrunk.minimal && last.mismatch.step == story.events.size();
  return last.kind == Confirmation::Kind::not_judged ||
         (last.is_reproduced() && last.mismatch.signature == start.mismatch.signature);
}

Conclusion confirm_and_shrink(Context& context, const Investigation& investigation) {
  const auto is_time_up = [&] {
    return context.runner.is_out_of_time() || context.runner.now() >= investigation.shrink_until;
  };
  const bool will_shrink = investigation.prepare_to_shrink && !is_time_up();
  const Confirmation first = look_first(context, investigation, will_shrink);
  Conclusion conclusion{first};
  if (!first.is_reproduced() || !investigation.prepare_to_shrink) return conclusion;
  const ShrinkSettings settings = investigation.prepare_to_shrink(first);
  if (!first.is_first_look) return conclusion;

  Confirmation start = first;
  for (bool fresh = context.always_fresh; can_shrink(first);) {
    const bool has_kept_it = shrink_and_confirm(context, investigation, settings, start, fresh, conclusion);
    const Confirmation& last = conclusion.confirmation;
    if (has_kept_it) {
      // It passed for steady, so each candidate got one try, and some will have been lost by chance.
      const bool was_taken_for_steady = last.is_reproduced() && last.is_flaky() && !start.is_flaky();
      if (conclusion.known_as || !was_taken_for_steady || is_time_up()) return conclusion;
      start = last;
      continue;
    }
    // What a wipe leaves behind may have led the shrinker astray.
    const bool is_explained =
        last.kind == Confirmation::Kind::noise ||
        still_differing(*context.plan, first.seen(), *context.book.options_for(first.trace.story).learned).empty();
    if (fresh || is_explained || is_time_up() || !context.plan->can_reuse_processes(first.trace.story)) break;
    fresh = true;
  }
  // The story as it was found still stands.
  conclusion.confirmation = confirm_fully(context, investigation, first.trace.playable_story(), first.seen());
  conclusion.minimal = !can_shrink(first) && first.trace.story.earlier.empty();
  return conclusion;
}

// A row too many is the same difference each time, though the row has a time in it.
bool is_as_it_was(const Mismatch& again, const Mismatch& seen) {
  return again.same_place(seen) &&
         (seen.differs_in_value_only() ? again.same_values(seen) : length_change_of(again) == length_change_of(seen));
}

std::optional<Confirmation> look_at(Context& context, const Story& story, const Mismatch& mismatch, size_t runs,
                                    bool strict) {
  Confirmation look{.kind = Confirmation::Kind::reproduced, .trace = {.story = story}, .mismatch = mismatch};
  if (!can_shrink(look) || !story.earlier.empty() || !mismatch.outside.empty()) return std::nullopt;
  RunRequest request{.plan = context.plan,
                     .story = story,
                     .options = context.book.options_to_show(story, mismatch),
                     .fresh = context.always_fresh,
                     .is_optional = true,
                     .work = Work::shrink};
  request.options.keep = request.options.learn_from = true;
  request.options.strict = strict;
  constexpr size_t most_ticks = 3;
  for (size_t done = 0, ticks = 0; done < runs;) {
    if (context.runner.is_out_of_time()) return std::nullopt;
    look.trace = context.runner.run(request);
    const Mismatch* first = look.trace.first_mismatch();
    if (first == nullptr) return std::nullopt;
    // A run that ends at a tick elsewhere says nothing of this mismatch, and on a busy machine many do.
    if (!first->same_place(mismatch) && may_be_tick_of_clock(*first) && ++ticks <= most_ticks) continue;
    if (!is_as_it_was(*first, mismatch)) return std::nullopt;
    ++done;
    if (request.fresh || !context.plan->can_reuse_processes(story)) look.reproduced = ++look.attempted;
  }
  look.mismatch = look.seen().mismatches.front();
  look.also.assign(look.seen().mismatches.begin() + 1, look.seen().mismatches.end());
  return look;
}

}  // namespace

Conclusion investigate(Context& context, const Investigation& investigation) {
  Conclusion conclusion = confirm_and_shrink(context, investigation);
  if (!investigation.served.empty()) demand_steadiness_of_history(conclusion.confirmation);
  return conclusion;
}

std::optional<Confirmation> look_again(Context& context, const Story& story, const Mismatch& mismatch, size_t runs) {
  return look_at(context, story, mismatch, runs, false);
}

std::optional<Confirmation> look_at_slice(Context& context, const Story& story, Mismatch mismatch, size_t runs) {
  constexpr size_t shortest_worth_slicing = 64;
  const Events& events = story.events;
  if (events.size() < shortest_worth_slicing || mismatch.step != events.size()) return std::nullopt;
  const Events slice = keep_events(*context.plan, events, slice_around(events, events.size() - 1, false));
  if (2 * slice.size() > events.size()) return std::nullopt;
  mismatch.step = slice.size();
  // What was cut may be what a `when` needs.
  return look_at(context, story.with_events(slice), mismatch, runs, context.plan->has_conditions);
}

bool may_be_tick_of_clock(const Mismatch& mismatch) {
  if (!mismatch.differs_in_value_only()) return false;
  const auto old_time = read_time(*mismatch.values.old_side);
  const auto new_time = read_time(*mismatch.values.new_side);
  return old_time && new_time && old_time->format == new_time->format &&
         std::abs(new_time->after(old_time->seconds)) <= 1;
}

size_t attempts_for_a_sighting(const Context& context) {
  constexpr size_t times_the_usual = 6;
  return times_the_usual * context.attempts;
}

Inquiry inquiry_into_stored(const Context& context, const Story& story) {
  // The rate was measured on few attempts, so half of it is reckoned with, and never more than a sixth.
  constexpr double rate_if_unknown = 0.1;
  constexpr double lowest_rate = 0.05;
  constexpr double highest_rate = 1.0 / 3;
  Inquiry inquiry{.story = story, .attempts = context.attempts};
  if (story.mismatch.is_null()) return inquiry;
  inquiry.seen = Mismatched{{mismatch_from_json(story.mismatch)}};
  if (member_or_null(story.mismatch, "flaky") != Json(true)) return inquiry;
  const Json& rate = member_or_null(story.mismatch, "rate");
  inquiry.attempts_if_absent =
      runs_to_see(std::clamp(rate.is_number() ? to_double(rate) : rate_if_unknown, lowest_rate, highest_rate) / 2);
  return inquiry;
}

Fate fate_of(Context& context, const Confirmation& confirmation, const std::function<Finding()>& finding) {
  switch (confirmation.kind) {
    case Confirmation::Kind::reproduced: return Confirmed{finding()};
    case Confirmation::Kind::absent:
      if (!confirmation.mismatch.outside.empty()) context.book.count_outlier(confirmation.mismatch, Role::new_side);
      return context.book.is_new_no_wilder(confirmation.mismatch) ? Fate(ExcusedByRule{}) : NotReproduced{finding()};
    case Confirmation::Kind::excused:
      context.book.count_outlier(confirmation.mismatch, Role::old_side);
      return ExcusedByRule{};
    case Confirmation::Kind::noise:
      context.book.mark_noisy(confirmation.mismatch.signature);
      return Noise{confirmation.mismatch};
    case Confirmation::Kind::not_judged: break;
  }
  return NotJudged{confirmation.why_not_judged, confirmation.is_too_rare};
}

std::string why_not_gone(const Inquiry& inquiry, const Confirmation& confirmation) {
  const Mismatch& recorded = *inquiry.suspect();
  const Trace& trace = confirmation.trace;
  const size_t step = std::min(recorded.step, inquiry.story.events.size());
  if (trace.story.events.size() < step)
    return fmt::format("its story now ends at event {}, before the mismatch", trace.story.events.size());
  if (step > 0 && step <= trace.experiences.size() && trace.experiences[step - 1].skipped &&
      !confirmation.is_reproduced())
    return fmt::format("event {} of its story is now skipped, since what it refers to has no value", step);
  for (const auto& [probe, use] : trace.tally.probes) {
    const auto place = PathPattern::parse("." + probe);
    if (use.worked == 0 && place && place->covers(recorded.path))
      return fmt::format("the probe {}, which showed it, now gets no answer from old", probe);
  }
  if (!confirmation.is_reproduced() && confirmation.attempted < inquiry.attempts_if_absent)
    return fmt::format("it was flaky, and time ran out after {}", count_of(confirmation.attempted, "attempt"));
  return {};
}

}  // namespace ordeal
