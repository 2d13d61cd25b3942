#include "campaign/confirm.hpp"

#include <fmt/format.h>

#include <ranges>

#include "campaign/real_time.hpp"
#include "campaign/reruns.hpp"
#include "compare/noise.hpp"
#include "core/bytes.hpp"
#include "report/wording.hpp"

namespace ordeal {
namespace {

using namespace std::chrono_literals;

constexpr size_t most_learning_rounds = 20;
constexpr size_t most_attempts_for_nothing = 8;
constexpr size_t least_old_runs = 8;
constexpr size_t least_attempts_when_overdue = 2;

// One round of attempts under one set of rules.
class Hearing {
 public:
  Hearing(Session& session, Inquiry& inquiry) : session_(session), inquiry_(inquiry), options_(session.options()) {
    options_.keep = options_.learn_from = true;
    options_.only = inquiry.only;
    options_.with_interface = inquiry.interface || inquiry.with_interface;
    // A stored mismatch knows only its step.
    if (inquiry.suspect && inquiry.suspect->step > 0)
      inquiry.suspect->position = inquiry.suspect->step + session.plan().setup.size();
  }

  // Empty if rules were learned, so that it must be heard again.
  std::optional<Judgement> hear() {
    const bool suspects_load = inquiry_.suspect && load_can_explain(session_.plan(), *inquiry_.suspect);
    attempt(inquiry_.attempts, suspects_load && !inquiry_.quick);
    if (!suspects_load && !inquiry_.quick && target_ && load_can_explain(session_.plan(), *target_) &&
        session_.run.pace.jobs() > 1) {
      attempts_.clear();
      target_.reset();
      attempt(inquiry_.attempts, true);
    }
    if (is_cut_short()) return Judgement{.kind = Judgement::Kind::cut_short};
    // A recorded mismatch that is gone needs no explaining; one that the search has just seen does.
    if (!target_ && !inquiry_.persistent) return verdict(Judgement::Kind::absent);
    if (inquiry_.quick && is_steady() && !is_explained()) return verdict(Judgement::Kind::reproduced);

    if (inquiry_.only != Role::new_side) {
      if (!is_explained()) run_old_a_second_later();
      if (is_worth_a_lesson() && learn()) return std::nullopt;
      if (is_explained()) return verdict(Judgement::Kind::noise);
    }
    const size_t most = inquiry_.quick ? most_attempts_for_nothing : 6 * inquiry_.attempts;
    while (inquiry_.persistent && !target_ && attempts_.size() < most && !session_.run.is_out_of_time()) {
      attempt(inquiry_.quick ? 1 : inquiry_.attempts, suspects_load);
    }
    if (target_ && !is_steady() && inquiry_.only != Role::new_side) run_old_until_sure();
    if (is_cut_short()) return Judgement{.kind = Judgement::Kind::cut_short};
    if (is_explained() ||
        (!is_steady() && subject() != nullptr && session_.noisy_signatures.contains(subject()->signature))) {
      return is_worth_a_lesson() && learn() ? std::nullopt : std::optional(verdict(Judgement::Kind::noise));
    }
    return verdict(target_ ? Judgement::Kind::reproduced : Judgement::Kind::absent);
  }

 private:
  const std::vector<Mismatch>& shown_by(const Trace& trace) const {
    return inquiry_.interface ? trace.interface_mismatches : trace.mismatches;
  }
  const Mismatch* subject() const { return target_ ? &*target_ : inquiry_.suspect ? &*inquiry_.suspect : nullptr; }
  bool is_cut_short() const { return std::ranges::any_of(attempts_, &Trace::cut_short) || old_was_cut_short_; }

  size_t count_attempts(const Mismatch& mismatch, bool with_values) const {
    return static_cast<size_t>(
        std::ranges::count_if(attempts_, [&](const Trace& trace) { return shows(trace, mismatch, with_values); }));
  }
  bool shows(const Trace& trace, const Mismatch& mismatch, bool with_values) const {
    const auto& shown = shown_by(trace);
    return !shown.empty() && shown.front().same_place(mismatch) &&
           (!with_values || shown.front().same_values(mismatch));
  }

  // Every attempt differs in the same way, though what differs holds something that is new each time.
  bool varies() const {
    if (!target_ || count_attempts(*target_, false) < attempts_.size() ||
        count_attempts(*target_, true) == attempts_.size())
      return false;
    return count_attempts(*target_, true) == 1 || !target_->differs_in_value_only();
  }
  bool is_steady() const { return target_ && count_attempts(*target_, !varies()) == attempts_.size(); }

  void attempt(size_t count, bool alone) {
    Run& run = session_.run;
    if (alone) run.wait_until_alone();
    for (size_t left = count; left > 0 && !is_cut_short();) {
      if (run.is_overdue() && attempts_.size() >= least_attempts_when_overdue) return;
      // What happens after the mismatch is worth seeing once.
      options_.afterwards = !inquiry_.quick && !inquiry_.only && !target_ && !run.is_overdue();
      const size_t batch = alone ? 1 : std::min(left, run.pace.jobs());
      for (Trace& trace : run_fresh(session_, inquiry_.story, batch, options_)) {
        note_wobbles(trace.recording);
        // Replies can be large, and one run is kept to compare with. A finding about the interface reads its own.
        if (!inquiry_.interface) trace.recording.steps = {};
        attempts_.push_back(std::move(trace));
      }
      left -= batch;
      choose_target();
    }
  }

  // The suspect if it shows at all, and among equals whatever shows most often.
  void choose_target() {
    target_.reset();
    std::tuple<bool, bool, size_t> best;
    for (const Trace& trace : attempts_) {
      if (shown_by(trace).empty()) continue;
      const Mismatch& seen = shown_by(trace).front();
      const bool as_suspected = inquiry_.suspect && seen.signature == inquiry_.suspect->signature;
      const std::tuple rank(as_suspected, as_suspected && seen.step == inquiry_.suspect->step,
                            count_attempts(seen, true));
      if (rank <= best) continue;
      best = rank;
      target_ = seen;
    }
  }

  void note_wobbles(const Recording& recording) {
    if (inquiry_.only == Role::new_side || recording.steps.empty()) return;
    ++old_runs_;
    // An attempt ends at its mismatch, so runs are held against the one that went furthest.
    if (reference_)
      std::ranges::move(find_wobbles(session_.plan(), *options_.learned, *reference_, recording),
                        std::back_inserter(wobbles_));
    if (!reference_ || recording.steps.size() > reference_->steps.size()) reference_ = recording;
  }

  void run_old(size_t count, Duration later = {}) {
    const size_t length = subject() != nullptr ? std::min(subject()->step, inquiry_.story.events.size()) : 0;
    const Story story = inquiry_.story.with_events(
        {inquiry_.story.events.begin(), inquiry_.story.events.begin() + static_cast<ptrdiff_t>(length)});
    for (const Trace& trace :
         run_fresh(session_, begun_later(story, later), count, old_alone(session_, options_.with_interface, length))) {
      old_was_cut_short_ = old_was_cut_short_ || trace.cut_short;
      note_wobbles(trace.recording);
    }
  }

  void run_old_a_second_later() {
    if (!reference_) return;
    // Starting takes a varying time, so the second is counted from when the first run's events were over.
    const Deadline later = std::max(attempts_.front().recording.ended, reference_->began) + noise_interval;
    while (old_runs_ + 1 < least_old_runs && Clock::now() < later && !is_explained() && !is_cut_short()) run_old(1);
    if (is_explained() || is_cut_short()) return;
    session_.run.wait_until(later);
    run_old(1, noise_interval);
  }

  // If old shared a fault that shows so rarely, it would take this many runs to be fairly sure of seeing it.
  void run_old_until_sure() {
    const size_t wanted = std::clamp<size_t>(9 * attempts_.size() / count_attempts(*target_, true), 20, 100);
    const Deadline enough = deadline_in(20s);
    const auto in_a_hurry = [&] { return Clock::now() > enough || session_.run.is_out_of_time(); };
    while (old_runs_ < (in_a_hurry() ? 16 : wanted) && !is_explained() && !is_cut_short())
      run_old(session_.run.pace.jobs());
  }

  bool is_explained() const {
    return subject() != nullptr && std::ranges::any_of(wobbles_, [&](const Mismatch& wobble) {
             const bool same_leaf = wobble.position == subject()->position &&
                                    wobble.general_path == subject()->general_path &&
                                    wobble.differs_in_value_only() == subject()->differs_in_value_only();
             return explains(wobble, *subject()) || (same_leaf && !is_steady());
           });
  }

  // Noise matters if it may be the mismatch, lies inside its values, or keeps attempts from reaching it.
  bool is_worth_a_lesson() const {
    if (subject() == nullptr || wobbles_.empty() || has_tried_learning_ || is_cut_short()) return false;
    const auto is_inside = [&](const Mismatch& wobble) {
      return wobble.position == subject()->position && starts_with(wobble.path, subject()->path);
    };
    return !is_steady() || is_explained() || std::ranges::any_of(wobbles_, is_inside);
  }

  bool learn() {
    has_tried_learning_ = true;
    // A lesson takes a second, so one that keeps failing is tried ever more rarely.
    size_t& failures = session_.failed_lessons[subject()->signature];
    const size_t rules = session_.rules().size();
    if (failures < 2 || (failures >= 8 && std::has_single_bit(failures)))
      calibrate({{&session_, inquiry_.story}}, options_.with_interface, subject()->step);
    if (session_.rules().size() == rules) ++failures;
    return session_.rules().size() > rules;
  }

  Judgement verdict(Judgement::Kind kind) {
    Judgement judgement{.kind = kind, .attempted = attempts_.size(), .varies = varies()};
    if (subject() != nullptr) judgement.mismatch = *subject();
    if (inquiry_.suspect) judgement.as_suspected = count_attempts(*inquiry_.suspect, !judgement.varies);
    Trace* shown = nullptr;
    for (Trace& trace : attempts_) {
      judgement.interface_differs = judgement.interface_differs || !trace.interface_mismatches.empty();
      if (target_ && shows(trace, *target_, !judgement.varies)) {
        ++judgement.reproduced;
        if (shown == nullptr) shown = &trace;
      } else if (shown_by(trace).empty()) {
        ++judgement.other_attempts["no mismatch"];
      } else {
        const Mismatch& other = shown_by(trace).front();
        ++judgement.other_attempts[fmt::format("step {}, {}: old {}, new {}", other.step, format_path(other.path),
                                               first_characters(describe_value(other.values.old_side), 60),
                                               first_characters(describe_value(other.values.new_side), 60))];
      }
    }
    if (shown != nullptr) {
      judgement.mismatch = shown_by(*shown).front();
      std::ranges::copy_if(
          shown_by(*shown) | std::views::drop(1), std::back_inserter(judgement.also), [&](const Mismatch& other) {
            return other.path != judgement.mismatch.path &&
                   std::ranges::none_of(wobbles_, [&](auto& wobble) { return explains(wobble, other); });
          });
    }
    judgement.trace = std::move(shown != nullptr ? *shown : attempts_.front());
    return judgement;
  }

  Session& session_;
  const Inquiry& inquiry_;
  PlayOptions options_;
  std::vector<Trace> attempts_;
  std::optional<Mismatch> target_;
  std::optional<Recording> reference_;
  std::vector<Mismatch> wobbles_;
  size_t old_runs_ = 0;
  bool old_was_cut_short_ = false;
  bool has_tried_learning_ = false;
};

}  // namespace

Judgement confirm(Session& session, Inquiry inquiry) {
  for (size_t round = 0; round < most_learning_rounds; ++round) {
    auto judgement = Hearing(session, inquiry).hear();
    if (judgement && round > 0 && judgement->kind == Judgement::Kind::absent)
      judgement->kind = Judgement::Kind::excused_by_new_rules;
    if (judgement) confirm_in_real_time(session, inquiry, *judgement);
    if (judgement) return std::move(*judgement);
    inquiry.persistent = false;
  }
  return {.kind = Judgement::Kind::noise, .mismatch = inquiry.suspect.value_or(Mismatch())};
}

bool load_can_explain(const Plan& plan, const Mismatch& mismatch) {
  return !plan.links.empty() || mismatch.signature.find("timeout") != std::string::npos ||
         mismatch.signature.find(" start") != std::string::npos;
}

}  // namespace ordeal
