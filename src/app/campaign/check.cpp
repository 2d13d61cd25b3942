#include <fmt/format.h>

#include "campaign/commands.hpp"
#include "campaign/performance.hpp"
#include "compare/noise.hpp"
#include "compare/noise_text.hpp"
#include "core/bytes.hpp"
#include "report/wording.hpp"
#include "side/real_stage.hpp"

namespace ordeal {
namespace {

using namespace std::chrono_literals;

constexpr Duration check_search_time = 4s;

class Checkup {
 public:
  explicit Checkup(Session& session) : session_(session), run_(session.run), plan_(session.plan()) {}

  void run() {
    const Story header = story_header(plan_, {}, 0);
    PlayOptions options = session_.options();
    options.past_mismatches = options.keep = true;
    const Deadline began = Clock::now();
    const Trace before = play(session_.start(header, options, true));
    run_.result.cost = Cost{to_seconds(Clock::now() - began)};

    options.learn_from = true;
    const Knowledge none;
    Workers::Job job = generation_job(
        session_, header, {.length = plan_.length, .faults = false, .techniques = {.swarm = false}}, none, options);
    job.fresh = true;
    const Deadline story_began = Clock::now();
    const Trace sample = play(run_.workers.start(std::move(job)));
    run_.result.cost->story_seconds = to_seconds(Clock::now() - story_began);
    if (!sample.mismatches.empty() || !sample.interface_mismatches.empty())
      run_.result.notes.emplace_back("old and new differ; `ordeal fuzz` will say how");

    note_blind_spots(sample);
    look_for_leaks(before, sample);
    try_everything();
    try_probes_of_new(sample.story);
  }

 private:
  Trace play(std::future<Trace> future) {
    Trace trace = run_.collect_one(std::move(future), [&] { return run_.is_interrupted(); });
    if (trace.cut_short) throw MachineryError("it was interrupted");
    if (trace.start_failure) throw NeverStarted(trace.start_failure->describe());
    return trace;
  }

  Trace play(const Story& story, bool fresh) {
    PlayOptions options = session_.options();
    options.past_mismatches = options.keep = true;
    return play(session_.start(story, options, fresh));
  }

  // A misspelt path or view gives nothing on both sides, and they agree.
  void note_blind_spots(const Trace& sample) {
    std::map<std::string, bool> shows_something;
    for (const Step& step : sample.recording.steps) {
      const Observation& seen = step.observations.old_side;
      if (step.number == 0 || step.skipped) continue;
      if (step.event.is_operation() && seen.outcome.is_success())
        shows_something["the operation " + step.event.name] |= !member_or_null(seen.value, "outcome").is_null();
      for (const Probe& probe : plan_.probes) {
        const Json* value = find_at(seen.value, probe.at);
        if (value != nullptr) shows_something["the probe " + probe.label()] |= !value->empty();
      }
    }
    for (const auto& [name, shows] : shows_something) {
      if (!shows)
        run_.result.notes.push_back(name + " gave nothing to compare in a whole story; check its path or `view`");
    }
  }

  // The search runs old on both sides, so it never asks these.
  void try_probes_of_new(const Story& story) {
    const auto only_on_new = [](const Probe& probe) { return !probe.sources.old_side; };
    if (std::ranges::none_of(plan_.probes, only_on_new) && !(plan_.interface && only_on_new(*plan_.interface))) return;
    PlayOptions options = session_.options();
    options.only = Role::new_side;
    options.past_mismatches = true;
    run_.result.tally.probes.merge(play(session_.start(story, options, true)).tally.probes);
  }

  // The first place where `changed` differs from `usual` that is not one where `control` does.
  std::optional<Mismatch> find_change(const Trace& usual, const Trace& control, const Trace& changed) const {
    const Rules& rules = *session_.options().learned;
    const auto noise = find_wobbles(plan_, rules, usual.recording, control.recording);
    for (const Mismatch& change : find_wobbles(plan_, rules, usual.recording, changed.recording)) {
      if (!noise.empty() && noise.front().position < change.position && !noise.front().differs_in_value_only()) break;
      if (change.observed_in() != Contract::interface && std::ranges::none_of(noise, [&](const Mismatch& wobble) {
            return wobble.general_path == change.general_path;
          }))
        return change;
    }
    return std::nullopt;
  }

  void report_leak(std::string_view where, const Mismatch& change) {
    run_.doubt(fmt::format("state leaks {}: {} {} is {} at first, and {} once another story has run", where,
                           change.event.is_null() ? "at the start," : "after " + describe_event(change.event) + ",",
                           format_path(change.path), first_characters(describe_value(change.values.old_side), 100),
                           first_characters(describe_value(change.values.new_side), 100)));
  }

  // Without a probe, a leak shows as a count that goes up by the same in every run, or as a first run unlike all
  // others.
  std::optional<Mismatch> find_trend(const Trace& sample, const Trace& first, const Trace& second) {
    constexpr int control_runs = 6;
    const Rules& rules = *session_.options().learned;
    for (const Mismatch& later : find_wobbles(plan_, rules, first.recording, second.recording)) {
      const auto measure = [&](const Trace& trace) {
        const Json* value = later.position < trace.recording.steps.size()
                                ? find_at(trace.recording.steps[later.position].observations.old_side.value, later.path)
                                : nullptr;
        return value == nullptr             ? NAN
               : value->is_array()          ? static_cast<double>(value->size())
               : value->is_number_integer() ? to_double(*value)
                                            : NAN;
      };
      const double growth = measure(second) - measure(first);
      if (growth > 0 && measure(first) - measure(sample) == growth &&
          measure(play(sample.story, true)) - measure(second) == growth)
        return later;
    }
    auto change = find_change(first, second, sample);
    for (int run = 0; change && run < control_runs; ++run)
      change = find_change(first, play(sample.story, true), sample);
    if (change) std::swap(change->values.old_side, change->values.new_side);
    return change && !is_epoch_time(change->values.old_side.value_or(Json())) ? change : std::nullopt;
  }

  void look_for_leaks(const Trace& before, const Trace& sample) {
    const Story& story = sample.story;
    run_.say("looking for leaks");
    // Two starts in a row show what the clock changes; the rest is what the story left behind.
    const Story empty = story.with_events({});
    const Trace first = play(story, true);
    const Trace later = play(empty, true);
    run_.wait_until(later.recording.ended + noise_interval);
    const Trace control = play(empty, true);
    const Trace second = play(story, true);
    if (const auto change = find_change(later, control, before)) {
      Mismatch turned = *change;
      std::swap(turned.values.old_side, turned.values.new_side);
      return report_leak("between fresh runs, so something is kept outside {{dir}}", turned);
    }
    if (const auto trend = find_trend(sample, first, second))
      return report_leak("between fresh runs, so something is kept outside {{dir}}", *trend);
    if (!plan_.can_reuse_processes(story)) return;
    play(story, false);
    const Trace wiped = play(story, false);
    if (!wiped.reused_processes)
      return run_.doubt("`wipe` does not succeed, so every story will pay for fresh processes");
    if (const auto change = find_change(first, second, wiped)) report_leak("past `wipe`", *change);
    run_.result.cost->story_seconds = to_seconds(wiped.recording.ended - wiped.recording.began);
  }

  // Old against old, until everything has worked or a few seconds are up.
  void try_everything() {
    constexpr size_t least_stories = 10;
    const Deadline enough = deadline_in(check_search_time);
    const Deadline too_long = deadline_in(4 * check_search_time);
    const auto all_tried = [](const auto& uses) {
      return std::ranges::all_of(uses, [](const auto& use) { return use.second.tried > 0; });
    };
    const SearchSettings settings{
        .story = {.length = plan_.length},
        .self = !plan_.programs.old_side.address,
        .has_seen_enough = [&](const Tally& tally) {
          if (tally.stories >= least_stories && tally.idle().empty()) return true;
          return tally.stories > 0 &&
                 Clock::now() > (all_tried(tally.operations) && all_tried(tally.faults) ? enough : too_long);
        }};
    Triage triage(session_, nullptr, {.shrink = false, .max_findings = 3});
    search(session_, triage, nullptr, settings);
    judge_search(session_, triage.stories_given_up());
    // So few stories cannot say whether a goal can be reached.
    std::erase_if(run_.result.tally.goals, [](const auto& goal) { return goal.second == 0; });
  }

  Session& session_;
  Run& run_;
  const Plan& plan_;
};

}  // namespace

Result run_check(const std::string& plan_file, const VarSettings& set, const RunSettings& settings) {
  const auto plan = read_plan(plan_file, {.set = set});
  read_budget_stories(*plan);
  Run run("check", settings, plan->needs_one_job());
  Session session(run, plan);
  guarded(run, [&] { Checkup(session).run(); });
  run.result.accepted.clear();
  return run.finish();
}

}  // namespace ordeal
