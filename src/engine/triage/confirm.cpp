// A mismatch may be new's doing, old's own noise, or chance. Two kinds of evidence tell them apart.
//
// Attempts run the story on both sides, on fresh processes, and say whether the mismatch comes again and how often.
// Runs of old say whether old alone differs in the same place. Every attempt is such a run too, and one more is made
// over a second later, so that clocks show. If old does vary, a study learns envelopes for that. The evidence so far
// was gathered under the old rules, so a new round then begins.
//
// A mismatch that comes only now and then may be what old does too, only not yet in these runs. It is believed once new
// has shown it so often, and old has had so many chances, that equal programs would hardly ever do that.
//
// An attempt in which old raced, or went its own way at a sweep, is no such run: it may differ from the next by right.
// Old then runs the story in a form that it repeats. And whether it shares a race that comes only now and then is asked
// of old on both sides, which get the same chances as old and new.
//
// A rerun that fails proves nothing either way, and ends the inquiry as not judged.

#include "triage/confirm.hpp"

#include <cmath>

#include "compare/noise.hpp"
#include "compare/text_parts.hpp"
#include "compare/times.hpp"
#include "core/bytes.hpp"
#include "judge/judge.hpp"
#include "triage/audit.hpp"
#include "triage/evidence.hpp"
#include "triage/real_time.hpp"
#include "triage/reruns.hpp"
#include "triage/study.hpp"

namespace ordeal {
namespace {

using namespace std::chrono_literals;

constexpr size_t most_rounds = 20;
// A study gets these first runs, and of the later ones those that show something new.
constexpr size_t runs_for_study = 10;
constexpr size_t least_attempts_when_overdue = 2;
// Runs of old that fit into the second that has to pass anyway, at most.
constexpr size_t old_runs_while_waiting = 8;

struct TooRare : RerunFailed {
  using RerunFailed::RerunFailed;
};

// Runs of old are kept, and new's replies in them may be large.
Recording as_old_alone(Recording recording) {
  for (Step& step : recording.steps) step.observations.new_side = step.observations.old_side;
  return recording;
}

// The evidence under one set of rules.
class Round {
 public:
  Round(Context& context, Inquiry& inquiry)
      : context_(context),
        runner_(context.runner),
        inquiry_(inquiry),
        options_(context.book.options_for(inquiry.story)) {
    begin_study(inquiry.story);
    options_.keep = options_.learn_from = true;
    options_.only = inquiry.only;
    options_.interface_only = inquiry.interface_only;
    options_.compares_start = inquiry.suspect() != nullptr && inquiry.suspect()->is_failed_start();
    options_.lingers = always_linger;
    options_.checks_overlap = always_check;
  }

  // Empty if rules were learned, so that another round is needed.
  std::optional<Confirmation> run() {
    make_first_attempts();
    if (attempts_.shown() == nullptr && !is_looking_further()) return conclude();
    add_sighting();
    if (repeatable_story_ && attempts_.subject() != nullptr) run_old_to_subject();
    // There will be no time for another inquiry, so this one is made whole, unless its attempts would have to run
    // alone.
    if (runner_.is_out_of_time() && attempts_.subject() != nullptr &&
        !load_can_explain(*context_.plan, *attempts_.subject()))
      inquiry_.is_first_look = false;
    if (inquiry_.is_first_look && is_steady() && !is_noise() && attempts_.shown()->outside.empty()) return conclude();

    run_old_a_second_later();
    if (learn_a_rule()) return std::nullopt;
    if (!is_noise()) {
      while (attempts_.shown() == nullptr && is_looking_further() && !runner_.is_overdue())
        attempt(inquiry_.is_first_look ? 1 : inquiry_.attempts);
      if (attempts_.shown() != nullptr && (!is_steady() || !attempts_.shown()->outside.empty())) run_until_sure();
      if (learn_a_rule()) return std::nullopt;
    }
    return conclude();
  }

 private:
  // A single attempt agrees with itself, so what was seen before counts too.
  bool is_steady() const {
    const bool has_moved = inquiry_.seen && inquiry_.seen->step && attempts_.size() == 1 &&
                           attempts_.shown() != nullptr && !attempts_.shown()->same_place(*inquiry_.suspect());
    return attempts_.is_steady() && !has_moved;
  }

  void begin_study(const Story& story) {
    old_.emplace(*context_.plan, options_.learned);
    study_.emplace(context_, story, PlayOptions{.only = inquiry_.only, .interface_only = inquiry_.interface_only});
  }
  const Story& story_of_old() const { return repeatable_story_ ? *repeatable_story_ : inquiry_.story; }

  void add_run_of_old(const Recording& run) {
    if (std::ranges::any_of(run.steps, &Step::is_unrepeatable)) return;
    const Recording recording = as_old_alone(run);
    if (old_->runs() == 0) first_run_of_old_ended_ = recording.ended;
    if (old_->add(recording) || study_->size() < runs_for_study) study_->add(recording, true);
  }

  // It may have been old that strayed then, and that need not happen again.
  void add_sighting() {
    if (!inquiry_.seen || !inquiry_.seen->step || inquiry_.only || inquiry_.was_on_used_processes) return;
    if (repeatable_story_ || inquiry_.seen->step->step.is_unrepeatable) return;
    const Recording recording = as_old_alone(recording_of(*inquiry_.seen->step));
    old_->add(recording);
    study_->add(recording, true);
  }

  bool is_looking_further() const { return attempts_.size() < inquiry_.attempts_if_absent; }
  // Old has nothing to show if it does not run, or if what differs is whether a side starts at all.
  bool can_ask_old() const {
    return inquiry_.only != Role::new_side && old_->runs() > 0 && attempts_.subject() != nullptr;
  }
  bool may_be_load(const Mismatch* mismatch) const {
    return mismatch != nullptr && !inquiry_.is_first_look && load_can_explain(*context_.plan, *mismatch);
  }

  bool is_noise() const {
    const Mismatch* subject = attempts_.subject();
    if (subject == nullptr) return false;
    return old_->explains(*subject, is_steady()) || is_shared() ||
           (!is_steady() && context_.book.is_noisy(subject->signature));
  }

  void make_first_attempts() {
    runs_alone_ = may_be_load(inquiry_.suspect());
    attempt(inquiry_.attempts);
    if (runs_alone_ || runner_.width() == 1 || !may_be_load(attempts_.shown())) return;
    // The attempts themselves may have been the load.
    runs_alone_ = true;
    attempts_ = Attempts(suspect());
    attempt(inquiry_.attempts);
  }

  void attempt(size_t count) {
    for (size_t left = count; left > 0;) {
      if (runner_.is_overdue() && attempts_.size() >= least_attempts_when_overdue) return;
      // What happens after the mismatch is worth seeing once.
      options_.afterwards =
          !inquiry_.is_first_look && !inquiry_.only && attempts_.shown() == nullptr && !runner_.is_out_of_time();
      const size_t batch = runs_alone_ ? 1 : std::min(left, runner_.width());
      for (Trace& trace : run_fresh(context_, inquiry_.story, batch, options_, runs_alone_)) take(std::move(trace));
      left -= batch;
    }
  }

  void take(Trace trace) {
    // Lingering once is enough. If something differed by then, the story has a wait of its own from now on.
    const bool differed_late = trace.story.events.size() > inquiry_.story.events.size();
    if (differed_late) inquiry_.story.events = trace.story.events;
    if (differed_late || trace.lingering_steps > 0) options_.lingers = nullptr;

    options_.checks_overlap = nullptr;
    if (trace.repeatable_events && !repeatable_story_)
      begin_study(repeatable_story_.emplace(inquiry_.story.with_events(*trace.repeatable_events)));
    if (inquiry_.only != Role::new_side && !repeatable_story_) add_run_of_old(trace.recording);
    // Replies can be large, and one run is kept to compare with. A finding about the interface reads its own.
    if (!inquiry_.interface_only) trace.recording.steps = {};
    attempts_.add(std::move(trace));
  }

  PlayOptions old_options(const Story& story) const {
    // Waiting out the probes of every later step would take long, and only the subject's step is asked about.
    const size_t step = attempts_.subject()->step;
    PlayOptions options = old_alone(context_, story, story.events.size() <= step ? step : SIZE_MAX);
    options.interface_only = inquiry_.interface_only;
    return options;
  }

  void run_old(const Story& story, size_t count) {
    for (const Trace& trace : run_fresh(context_, story, count, old_options(story))) add_run_of_old(trace.recording);
  }

  void run_old_to_subject(Duration later = {}) {
    Story story = begun_later(story_of_old(), later);
    story.events.resize(std::min(attempts_.subject()->step, story.events.size()));
    run_old(story, 1);
  }

  bool has_outlasted_clocks() const {
    return inquiry_.steady_since && !inquiry_.story.now && is_steady() &&
           attempts_.shown()->same_values(*inquiry_.suspect()) &&
           attempts_.traces().back().recording.began >= *inquiry_.steady_since + noise_interval;
  }

  void run_old_a_second_later() {
    if (!can_ask_old()) return;
    // Starting takes a varying time, so the second is counted from when the first run's events were over.
    const Deadline later = first_run_of_old_ended_ + noise_interval;
    if (has_outlasted_clocks()) return;
    const auto is_explained = [&] {
      return old_->explains(*attempts_.subject(), attempts_.is_steady()) || is_shared();
    };
    while (!is_explained() && old_->runs() + 1 < old_runs_while_waiting && runner_.now() < later) run_old_to_subject();
    if (is_explained()) return;
    runner_.wait_until(later);
    run_old_to_subject(noise_interval);
  }

  bool is_shared() const { return !is_steady() && old_->varies_like(*attempts_.subject()); }

  std::vector<Trace> run_old_on_both_sides() {
    Story story = inquiry_.story;
    story.self = true;
    options_.afterwards = false;
    return run_fresh(context_, story, runner_.width(), options_);
  }

  // More runs, which are not counted as attempts.
  void run_until_sure() {
    constexpr double sure = 0.002;
    constexpr double sure_in_a_hurry = 0.03;
    constexpr size_t runs_of_old_for_each_try = 3;
    constexpr size_t runs_in_a_hurry = 48;
    constexpr size_t most_runs = 400;
    if (!can_ask_old()) return;
    const Mismatch subject = *attempts_.shown();
    const auto shows_it = [&](const Trace& trace) {
      return trace.first_mismatch() != nullptr && trace.first_mismatch()->signature == subject.signature;
    };
    size_t tries = attempts_.size();
    // In runs of the whole story, since new may show it at any step.
    size_t chances_of_old = has_overlap(inquiry_.story.events) ? 0 : tries;
    auto shown = static_cast<size_t>(std::ranges::count_if(attempts_.traces(), shows_it));
    // That all the runs which strayed were new's, if either side is as likely to.
    const auto chance = [&] {
      return std::pow(static_cast<double>(tries) / static_cast<double>(tries + chances_of_old),
                      static_cast<double>(shown));
    };
    // A stored finding has been through this, so it need only come again.
    constexpr size_t runs_for_stored_finding = 20;
    const bool was_proved = member_or_null(inquiry_.story.mismatch, "flaky") == true &&
                            member_or_null(inquiry_.story.mismatch, "signature") == subject.signature.text();
    const Deadline enough = runner_.now() + 20s;
    const auto is_in_a_hurry = [&] { return runner_.now() > enough || runner_.is_out_of_time(); };
    while (chance() > (is_in_a_hurry() ? sure_in_a_hurry : sure)) {
      if (old_->explains(subject, false) || old_->varies_like(subject)) return;
      if (was_proved && chances_of_old >= runs_for_stored_finding) return;
      if (runner_.is_overdue()) throw RerunFailed("it is flaky, and time ran out before old was known not to share it");
      if (chances_of_old >= (is_in_a_hurry() ? runs_in_a_hurry : most_runs)) break;
      if (chances_of_old < runs_of_old_for_each_try * tries) {
        if (!has_overlap(inquiry_.story.events)) {
          run_old(story_of_old(), runner_.width());
        } else if (std::ranges::any_of(run_old_on_both_sides(), shows_it)) {
          is_shared_race_ = true;
          return;
        }
        chances_of_old += runner_.width();
        continue;
      }
      options_.afterwards = false;
      for (const Trace& trace :
           run_fresh(context_, inquiry_.story, runs_alone_ ? 1 : runner_.width(), options_, runs_alone_)) {
        if (!repeatable_story_) add_run_of_old(trace.recording);
        ++tries;
        ++chances_of_old;
        if (shows_it(trace)) ++shown;
      }
    }
    if (chance() <= sure_in_a_hurry || old_->varies_like(subject)) return;
    // Old is known to vary there, and has its outliers too.
    is_chance_ = !subject.outside.empty() || (shown == 1 && tries > runs_in_a_hurry);
    if (!is_chance_) throw TooRare("it shows too rarely to be told from what old may do too");
  }

  // Noise matters if it may be the mismatch, lies inside its values, or keeps attempts from reaching it.
  bool learn_a_rule() {
    if (!can_ask_old() || old_->size() == places_learned_from_) return false;
    const Mismatch& subject = *attempts_.subject();
    if (is_steady() && !is_noise() && !old_->lies_inside(subject) && !old_->varies_like(subject)) return false;
    places_learned_from_ = old_->size();
    const size_t revision = context_.book.revision();
    study_->look_closely();
    return context_.book.revision() != revision;
  }

  Confirmation conclude() {
    using Kind = Confirmation::Kind;
    const Mismatch* shown = attempts_.shown();
    Confirmation result{.kind = shown != nullptr && !is_chance_ ? Kind::reproduced : Kind::absent,
                        .attempted = attempts_.size(),
                        .reproduced = shown != nullptr ? attempts_.count(*shown) : 0,
                        .as_suspected = inquiry_.suspect() != nullptr ? attempts_.count(*inquiry_.suspect()) : 0,
                        .varies = attempts_.varies(),
                        .other_attempts = attempts_.others()};
    // A recorded mismatch that is simply gone needs no explaining.
    if ((shown != nullptr || inquiry_.attempts_if_absent > 0) && is_noise()) result.kind = Kind::noise;
    if (is_shared_race_) result.kind = Kind::excused;
    result.is_first_look = inquiry_.is_first_look;
    if (attempts_.subject() != nullptr) result.mismatch = *attempts_.subject();
    result.trace = attempts_.take_best();
    if (shown == nullptr) return result;

    result.mismatch = result.seen().mismatches.front();
    for (const Mismatch& other : result.seen().mismatches) {
      if (other.path != result.mismatch.path && !old_->explains(other)) result.also.push_back(other);
    }
    return result;
  }

  std::optional<Mismatch> suspect() const { return inquiry_.seen ? std::optional(*inquiry_.suspect()) : std::nullopt; }

  Context& context_;
  Runner& runner_;
  Inquiry& inquiry_;
  PlayOptions options_;
  std::optional<Story> repeatable_story_;
  std::optional<Study> study_;
  Deadline first_run_of_old_ended_;
  Attempts attempts_{suspect()};
  std::optional<OldVariation> old_;
  bool runs_alone_ = false;
  bool is_shared_race_ = false;
  size_t places_learned_from_ = 0;
  bool is_chance_ = false;  // it showed again, but too rarely to be told from what old may do
};

// That a mismatch has gone since a rule was learned does not show that the rule covers it: it may just be flaky.
// Gives what the rules make of the suspect; empty if they do not cover it.
std::optional<Confirmation::Kind> kind_under_rules(const Context& context, const Inquiry& inquiry) {
  using Kind = Confirmation::Kind;
  if (!inquiry.seen) return std::nullopt;
  const Mismatch& suspect = *inquiry.suspect();
  if (!inquiry.seen->step) {
    const std::vector<Envelope::Kind> kinds = context.book.envelopes_at(suspect);
    if (kinds.empty()) return std::nullopt;
    if (std::ranges::count(kinds, Envelope::Kind::unknown) > 0) return Kind::noise;
    // One that was found outside an envelope is not covered by there being one.
    return suspect.outside.empty() ? std::optional(Kind::excused) : std::nullopt;
  }
  const PlayOptions options = context.book.options_for(inquiry.story);
  const std::vector<Mismatch> left = still_differing(*context.plan, {{suspect}, inquiry.seen->step}, *options.learned);
  if (left.empty()) return Kind::excused;
  return left.front().cannot_be_judged ? std::optional(Kind::noise) : std::nullopt;
}

// Most noise is a clock or a token, and a few runs on wiped processes show that as well as many fresh ones.
void glance_at_suspect(Context& context, const Inquiry& inquiry) {
  const Mismatch& suspect = *inquiry.suspect();
  const auto& [mine, theirs] = suspect.values;
  if (!suspect.differs_in_value_only() || !suspect.side.empty() || !suspect.outside.empty()) return;
  std::vector<ValuePair> pairs{suspect.values};
  const auto parts = mine->is_string()
                         ? differing_parts({string_of(*mine), string_of(*theirs)}, [](auto& /*word*/) { return false; })
                         : std::nullopt;
  if (parts && !parts->empty()) pairs.clear();
  for (const TextPart& part : parts.value_or(std::vector<TextPart>()))
    pairs.push_back({part.values.old_side, part.values.new_side});
  if (!std::ranges::all_of(pairs, is_plainly_noise)) return;
  Study study(context, inquiry.story, {.interface_only = inquiry.interface_only});
  study.add(recording_of(*inquiry.seen->step), !inquiry.was_on_used_processes);
  study.glance();
  const auto is_time = [](const ValuePair& pair) { return read_time(*pair.old_side).has_value(); };
  if (!kind_under_rules(context, inquiry) && std::ranges::any_of(pairs, is_time)) study.glance_a_second_later();
}

Confirmation confirm_in_rounds(Context& context, Inquiry& inquiry) {
  const bool has_step = inquiry.seen && inquiry.seen->step;
  if (has_step && inquiry.is_from_search && !kind_under_rules(context, inquiry)) glance_at_suspect(context, inquiry);
  for (size_t round = 0; round < most_rounds; ++round) {
    // A stored mismatch has no step to compare again, so a rule for its place counts only if it was needed here.
    const auto covered = round > 0 || has_step ? kind_under_rules(context, inquiry) : std::nullopt;
    if (covered && has_step && inquiry.is_from_search)
      return {.kind = *covered, .trace = {.story = inquiry.story}, .mismatch = *inquiry.suspect()};
    if (covered) inquiry.attempts_if_absent = 0;
    std::optional<Confirmation> result = Round(context, inquiry).run();
    if (!result) continue;
    const bool has_passed = result->kind == Confirmation::Kind::absent;
    if (has_passed && !inquiry.only && audit(context, result->trace, {.interface_only = inquiry.interface_only}))
      continue;
    if (has_passed && covered) result->kind = *covered;
    // A couple of attempts can show a mismatch, but cannot show that it was chance.
    if (result->kind == Confirmation::Kind::absent &&
        result->attempted < std::min(inquiry.attempts_if_absent, context.attempts))
      throw RerunFailed("time ran out while it was being looked for again");
    // Old has no runs to show that it shares this, and a start that fails now and then is mostly the machine's doing.
    if (result->is_reproduced() && result->is_flaky() && result->mismatch.is_failed_start())
      throw RerunFailed("that side starts only some of the time");
    if (result->is_reproduced() && !inquiry.is_first_look) confirm_in_real_time(context, inquiry, *result);
    return std::move(*result);
  }
  throw RerunFailed("old's noise took more rules than can be learned for one story");
}

}  // namespace

Confirmation confirm(Context& context, Inquiry inquiry) {
  if (inquiry.seen) {
    Mismatch& suspect = inquiry.seen->mismatches.front();
    inquiry.interface_only = suspect.observed_in() == Contract::interface;
    // A stored mismatch knows only its step.
    if (suspect.step > 0) suspect.position = suspect.step + context.plan->setup.size();
  }
  try {
    return confirm_in_rounds(context, inquiry);
  } catch (const RerunFailed& failure) {
    return {.kind = Confirmation::Kind::not_judged,
            .why_not_judged = failure.what(),
            .is_too_rare = dynamic_cast<const TooRare*>(&failure) != nullptr,
            .trace = {.story = inquiry.story},
            .mismatch = inquiry.seen ? *inquiry.suspect() : Mismatch()};
  }
}

bool load_can_explain(const Plan& plan, const Mismatch& mismatch) {
  // A service may report a timeout of its own, in its own words.
  const std::string kinds = to_lower(mismatch.signature.kinds());
  const auto names = [&](Failure failure) { return kinds.find(failure_name(failure)) != std::string::npos; };
  return !plan.links.empty() || names(Failure::timeout) || names(Failure::start);
}

size_t runs_to_see(double rate) {
  constexpr double chance_to_miss = 0.005;
  return rate >= 1 ? 1 : static_cast<size_t>(std::ceil(std::log(chance_to_miss) / std::log(1 - rate)));
}

}  // namespace ordeal
