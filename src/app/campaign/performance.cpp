#include "campaign/performance.hpp"

#include <fmt/format.h>

#include "campaign/search.hpp"

namespace ordeal {
namespace {

double median_of(std::vector<double> samples) {
  std::ranges::sort(samples);
  return (samples[(samples.size() - 1) / 2] + samples[samples.size() / 2]) / 2;
}

Trace run_alone(Run& run, std::future<Trace> future) {
  Trace trace = run.collect_one(std::move(future), [&] { return run.is_out_of_time(); });
  if (trace.start_failure) throw NeverStarted(trace.start_failure->describe());
  return trace;
}

// The same on every night, so that one night's figure can be held against another's.
std::vector<Story> generate_timed_stories(Session& session, const Story& header) {
  const Plan& plan = session.plan();
  const SearchSettings settings{
      .story = {.length = plan.length, .faults = false}, .self = header.self, .swap = header.swap};
  const Knowledge none;
  PlayOptions options = session.options();
  options.only = Role::old_side;
  options.learn_from = true;
  options.with_interface = false;
  std::vector<Story> stories;
  for (size_t index = 0; index < plan.performance->generated_stories && !session.run.is_out_of_time(); ++index) {
    const auto job = generation_job(session, story_header(plan, settings, index), settings.story, none, options);
    stories.push_back(run_alone(session.run, session.run.workers.start(job)).story);
  }
  return stories;
}

// The sides take turns story by story, and turns at going first, so that a change of load falls on both.
PerSide<double> take_sample(Session& session, const std::vector<Story>& stories, size_t round, PerSide<Tally>& done) {
  PerSide<double> seconds;
  PlayOptions options = session.options();
  options.timed = options.past_mismatches = true;
  options.with_interface = false;
  for (size_t at = 0; at < stories.size() && !session.run.is_out_of_time(); ++at) {
    for (const Role turn : both_roles) {
      options.only = (at + round) % 2 == 0 ? turn : other_role(turn);
      const Trace trace = run_alone(session.run, session.start(stories[at], options, true));
      seconds[*options.only] += to_seconds(trace.operation_time);
      done[*options.only].add(trace.tally);
    }
  }
  return seconds;
}

// Failing is quick. The search does not play the plan's own timed stories, so nothing else would notice.
void doubt_work_left_undone(Run& run, PerSide<Tally>& done) {
  for (const auto& [name, use] : done.old_side.operations) {
    if (use.worked > 0 && done.new_side.operations[name].worked == 0)
      run.doubt(fmt::format("in the timed stories {} succeeds only on old, so the times cannot be compared", name));
  }
}

bool is_within(const Performance& limits, const PerSide<double>& seconds) {
  return (!limits.max_slowdown || seconds.new_side <= seconds.old_side * *limits.max_slowdown) &&
         (!limits.max_seconds || seconds.new_side <= *limits.max_seconds);
}

}  // namespace

std::vector<Story> read_budget_stories(const Plan& plan) {
  std::vector<Story> stories;
  if (!plan.performance) return stories;
  for (const StoryFile& file : read_stories(plan.performance->story_files, plan.file, {})) {
    stories.push_back(adopt_story(file.file, story_to_json(file.story), plan));
  }
  return stories;
}

void measure_performance(Session& session, const Story& header, std::vector<Story> stories) {
  Run& run = session.run;
  const Budget& budget = *session.plan().performance;
  run.wait_until_alone();
  if (stories.empty()) stories = generate_timed_stories(session, header);
  for (Story& story : stories) {
    story.self = header.self;
    story.swap = header.swap;
  }
  Performance performance{.max_slowdown = budget.max_slowdown};
  if (budget.max_time) performance.max_seconds = to_seconds(*budget.max_time);

  // A busy machine slows some samples and never speeds one up. So while the medians fail the budget but new's
  // best sample would pass it, the evidence is mixed, and more is taken.
  const size_t most_samples = 6 * budget.samples;
  bool is_mixed = false;
  PerSide<Tally> done;
  for (size_t round = 0; round < budget.warmup + (is_mixed ? most_samples : budget.samples); ++round) {
    run.say(fmt::format("timing: round {}", round + 1));
    const PerSide<double> sample = take_sample(session, stories, round, done);
    if (run.is_out_of_time()) return run.doubt("the run was stopped before the performance budget was measured");
    if (round < budget.warmup) continue;
    for (const Role role : both_roles) {
      performance.samples[role].push_back(sample[role]);
      performance.seconds[role] = median_of(performance.samples[role]);
    }
    performance.within_budget = is_within(performance, performance.seconds);
    is_mixed = !performance.within_budget && is_within(performance, {std::ranges::max(performance.samples.old_side),
                                                                     std::ranges::min(performance.samples.new_side)});
  }
  if (performance.seconds.old_side == 0) return run.doubt("the performance budget has no operation to time");
  if (performance.within_budget && !budget.story_files.empty()) doubt_work_left_undone(run, done);
  performance.slowdown = performance.seconds.new_side / performance.seconds.old_side;
  // With several plans, the worst verdict is the run's.
  const auto& earlier = run.result.performance;
  if (!earlier || earlier->within_budget) run.result.performance = std::move(performance);
}

}  // namespace ordeal
