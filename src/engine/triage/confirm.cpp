// A mismatch may be new's doing, old's own noise, or chance. Two kinds of evidence tell them apart.
//
// Attempts run the story on both sides, on fresh processes, and say whether the mismatch comes again and how often.
// Runs of old say whether old alone differs in the same place. Every attempt is such a run too, and one more is made
// over a second later, so that clocks show. If old does vary, a rule may be learned for that. The evidence so far was
// gathered under the old rules, so a new round then begins.
//
// A rerun that fails proves nothing either way, and ends the inquiry as not judged.

#include "triage/confirm.hpp"

#include <cmath>

#include "compare/noise.hpp"
#include "core/bytes.hpp"
#include "judge/judge.hpp"
#include "triage/evidence.hpp"
#include "triage/real_time.hpp"
#include "triage/reruns.hpp"

namespace ordeal {
namespace {

using namespace std::chrono_literals;

constexpr size_t most_rounds = 20;
// The three runs of a lesson may agree by chance: one time in four, for two items in a random order.
constexpr size_t most_lessons = 5;
constexpr size_t least_attempts_when_overdue = 2;
// Runs of old that fit into the second that has to pass anyway, at most.
constexpr size_t old_runs_while_waiting = 8;

// The evidence under one set of rules.
class Round {
 public:
  Round(Context& context, Inquiry& inquiry)
      : context_(context),
        runner_(context.runner),
        inquiry_(inquiry),
        options_(context.book.options_for(inquiry.story)) {
    options_.keep = options_.learn_from = true;
    options_.only = inquiry.only;
    options_.interface_only = inquiry.interface_only;
    options_.compares_start = inquiry.suspect() != nullptr && inquiry.suspect()->is_failed_start();
    options_.lingers = always_linger;
  }

  // Empty if rules were learned, so that another round is needed.
  std::optional<Confirmation> run() {
    make_first_attempts();
    if (attempts_.shown() == nullptr && !is_looking_further()) return conclude();
    if (inquiry_.is_first_look && attempts_.is_steady() && !is_noise()) return conclude();

    run_old_a_second_later();
    if (learn_a_rule()) return std::nullopt;
    if (!is_noise()) {
      while (attempts_.shown() == nullptr && is_looking_further() && !runner_.is_overdue())
        attempt(inquiry_.is_first_look ? 1 : inquiry_.attempts);
      if (attempts_.shown() != nullptr && !attempts_.is_steady()) run_old_until_sure();
      if (is_noise() && learn_a_rule()) return std::nullopt;
    }
    return conclude();
  }

 private:
  bool is_looking_further() const { return attempts_.size() < inquiry_.attempts_if_absent; }
  // Old has nothing to show if it does not run, or if what differs is whether a side starts at all.
  bool can_ask_old() const {
    return inquiry_.only != Role::new_side && old_.runs() > 0 && attempts_.subject() != nullptr;
  }
  bool may_be_load(const Mismatch* mismatch) const {
    return mismatch != nullptr && !inquiry_.is_first_look && load_can_explain(*context_.plan, *mismatch);
  }

  bool is_noise() const {
    const Mismatch* subject = attempts_.subject();
    if (subject == nullptr) return false;
    const bool is_steady = attempts_.is_steady();
    return old_.explains(*subject, is_steady) || (!is_steady && context_.book.is_noisy(subject->signature));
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
          !inquiry_.is_first_look && !inquiry_.only && attempts_.shown() == nullptr && !runner_.is_overdue();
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

    if (inquiry_.only != Role::new_side) old_.add(trace.recording);
    // Replies can be large, and one run is kept to compare with. A finding about the interface reads its own.
    if (!inquiry_.interface_only) trace.recording.steps = {};
    attempts_.add(std::move(trace));
  }

  PlayOptions old_options() const {
    PlayOptions options = old_alone(context_, inquiry_.story, attempts_.subject()->step);
    options.interface_only = inquiry_.interface_only;
    return options;
  }

  void run_old(size_t count, Duration later = {}) {
    Story story = begun_later(inquiry_.story, later);
    story.events.resize(std::min(attempts_.subject()->step, story.events.size()));
    for (const Trace& trace : run_fresh(context_, story, count, old_options())) old_.add(trace.recording);
  }

  void run_old_a_second_later() {
    if (!can_ask_old()) return;
    // Starting takes a varying time, so the second is counted from when the first run's events were over.
    const Deadline later = attempts_.traces().front().recording.ended + noise_interval;
    const auto is_explained = [&] { return old_.explains(*attempts_.subject(), attempts_.is_steady()); };
    while (!is_explained() && old_.runs() + 1 < old_runs_while_waiting && runner_.now() < later) run_old(1);
    if (is_explained()) return;
    runner_.wait_until(later);
    run_old(1, noise_interval);
  }

  // A mismatch that shows rarely may be one that old shares, and it takes many runs to be fairly sure that it is not.
  void run_old_until_sure() {
    constexpr size_t sightings_to_expect = 9;
    constexpr size_t least_runs = 20;
    constexpr size_t most_runs = 100;
    constexpr size_t runs_in_a_hurry = 16;
    if (!can_ask_old()) return;
    const size_t wanted =
        std::clamp(sightings_to_expect * attempts_.size() / attempts_.count(*attempts_.shown()), least_runs, most_runs);
    const Deadline enough = runner_.now() + 20s;
    const auto is_in_a_hurry = [&] { return runner_.now() > enough || runner_.is_out_of_time(); };
    while (old_.runs() < (is_in_a_hurry() ? runs_in_a_hurry : wanted) && !old_.explains(*attempts_.shown(), false)) {
      if (runner_.is_overdue()) throw RerunFailed("it is flaky, and time ran out before old was known not to share it");
      run_old(runner_.width());
    }
  }

  // Noise matters if it may be the mismatch, lies inside its values, or keeps attempts from reaching it.
  bool learn_a_rule() {
    if (!can_ask_old() || old_.is_empty() || has_tried_learning_) return false;
    const Mismatch& subject = *attempts_.subject();
    if (attempts_.is_steady() && !is_noise() && !old_.lies_inside(subject)) return false;
    has_tried_learning_ = true;
    if (!context_.book.is_worth_learning(subject.signature)) return false;
    const size_t rules = context_.book.rules_learned();
    for (size_t lessons = 0; lessons < most_lessons; ++lessons) {
      OldVariation seen(*context_.plan, options_.learned);
      for (const Trace& run : Lesson(context_, inquiry_.story, old_options()).finish()) seen.add(run.recording);
      if (context_.book.rules_learned() > rules) return true;
      if (!is_noise() || seen.explains(subject, false) || runner_.is_overdue()) break;
    }
    return false;
  }

  Confirmation conclude() {
    using Kind = Confirmation::Kind;
    const Mismatch* shown = attempts_.shown();
    Confirmation result{.kind = shown != nullptr ? Kind::reproduced : Kind::absent,
                        .attempted = attempts_.size(),
                        .reproduced = shown != nullptr ? attempts_.count(*shown) : 0,
                        .as_suspected = inquiry_.suspect() != nullptr ? attempts_.count(*inquiry_.suspect()) : 0,
                        .varies = attempts_.varies(),
                        .other_attempts = attempts_.others()};
    // A recorded mismatch that is simply gone needs no explaining.
    if ((shown != nullptr || inquiry_.attempts_if_absent > 0) && is_noise()) result.kind = Kind::noise;
    if (attempts_.subject() != nullptr) result.mismatch = *attempts_.subject();
    result.trace = attempts_.take_best();
    if (shown == nullptr) return result;

    result.mismatch = result.seen().mismatches.front();
    for (const Mismatch& other : result.seen().mismatches) {
      if (other.path != result.mismatch.path && !old_.explains(other)) result.also.push_back(other);
    }
    return result;
  }

  std::optional<Mismatch> suspect() const { return inquiry_.seen ? std::optional(*inquiry_.suspect()) : std::nullopt; }

  Context& context_;
  Runner& runner_;
  Inquiry& inquiry_;
  PlayOptions options_;
  Attempts attempts_{suspect()};
  OldVariation old_{*context_.plan, options_.learned};
  bool runs_alone_ = false;
  bool has_tried_learning_ = false;
};

// That a mismatch has gone since a rule was learned does not show that the rule covers it: it may just be flaky.
bool is_covered_by_rules(const Context& context, const Inquiry& inquiry) {
  if (!inquiry.seen) return false;
  const Mismatch& suspect = *inquiry.suspect();
  if (!inquiry.seen->step) return context.book.has_rule_for(suspect);
  const PlayOptions options = context.book.options_for(inquiry.story);
  return still_differing(*context.plan, {{suspect}, inquiry.seen->step}, *options.learned).empty();
}

Confirmation confirm_in_rounds(Context& context, Inquiry& inquiry) {
  for (size_t round = 0; round < most_rounds; ++round) {
    // A stored mismatch has no step to compare again, so a rule for its place counts only if it was needed here.
    const bool is_covered =
        (round > 0 || (inquiry.seen && inquiry.seen->step)) && is_covered_by_rules(context, inquiry);
    if (is_covered) inquiry.attempts_if_absent = 0;
    std::optional<Confirmation> result = Round(context, inquiry).run();
    if (!result) continue;
    if (is_covered && result->kind == Confirmation::Kind::absent) result->kind = Confirmation::Kind::excused;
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
