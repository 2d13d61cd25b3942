#include <fmt/format.h>

#include <random>

#include "campaign/commands.hpp"
#include "campaign/performance.hpp"

namespace ordeal {

Result run_fuzz(FuzzRequest request, const RunSettings& settings) {
  constexpr size_t default_stories = 200;
  const auto plan = read_plan(request.plan_file, {.set = request.set});
  SearchSettings& wanted = request.search;
  if (wanted.self && plan->programs[wanted.swap ? Role::new_side : Role::old_side].address) {
    throw BadInput("--self needs two copies of one program, and a server at an `address` is only one");
  }
  wanted.seed = request.seed ? *request.seed : std::random_device()() % 1'000'000'000U;
  wanted.story.length = request.length.value_or(plan->length);
  if (!wanted.stories && !settings.time) wanted.stories = default_stories;
  std::vector<Story> timed_stories = read_budget_stories(*plan);

  Run run("fuzz", settings, plan->needs_one_job());
  Session session(run, plan);
  const Store store(request.out.empty() ? default_out(*plan) : fs::path(request.out), *plan);
  run.result.seed = wanted.seed;
  run.result.shard = wanted.shard;
  run.patience = 2;
  run.say(fmt::format("fuzzing {} with seed {}", plan->name, wanted.seed), true);

  Triage triage(session, &store, request.triage);
  guarded(run, [&] {
    triage.checkpoint();  // or an earlier run's result would pass for this one's, were it killed
    // It comes first, so that `--time` bounds it too. One shard is enough to measure it.
    if (plan->performance && (!wanted.shard || wanted.shard->index == 0)) {
      measure_performance(session, story_header(*plan, wanted, 0), std::move(timed_stories));
    }
    search(session, triage, &store, wanted);
    judge_search(session, triage.stories_given_up());
  });
  guarded(run, [&] { store.save_result(run.finish()); });
  return run.finish();
}

}  // namespace ordeal
