#include "triage/reruns.hpp"

#include "compare/noise.hpp"

namespace ordeal {

std::vector<Trace> run_fresh(Context& context, const Story& story, size_t count, const PlayOptions& options,
                             bool alone) {
  const RunRequest request{.plan = context.plan, .story = story, .options = options, .alone = alone};
  std::vector<Trace> traces;
  while (traces.size() < count) {
    const std::vector batch(alone ? 1 : std::min(context.runner.width(), count - traces.size()), request);
    for (Trace& trace : context.runner.run_all(batch)) {
      if (trace.ended<StartFailed>() != nullptr) trace = context.runner.run(request);
      if (trace.ended<Stopped>() != nullptr)
        throw RerunFailed("the run was stopped while it was confirming a mismatch");
      if (const std::string why = trace.why_void(); !why.empty()) throw RerunFailed(why);
      traces.push_back(std::move(trace));
    }
  }
  return traces;
}

PlayOptions old_alone(const Context& context, const Story& story, size_t final_from) {
  PlayOptions options = context.book.options_for(story);
  options.only = Role::old_side;
  options.keep = options.past_mismatches = true;
  options.final_from = final_from;
  return options;
}

Story begun_later(Story story, Duration by) {
  if (story.now) *story.now += by;
  return story;
}

Lesson::Lesson(Context& context, Story story, PlayOptions options)
    : context_(&context),
      story_(std::move(story)),
      options_(std::move(options)),
      runs_(run_fresh(context, story_, 2, options_)) {}

std::vector<Trace> Lesson::finish() {
  context_->runner.wait_until(runs_.front().recording.ended + noise_interval);
  runs_.push_back(std::move(run_fresh(*context_, begun_later(story_, noise_interval), 1, options_).front()));
  const std::array<const Recording*, 3> recordings{&runs_[0].recording, &runs_[1].recording, &runs_[2].recording};
  context_->book.learn(learn_rules(*context_->plan, context_->book.rules_for(story_), recordings));
  return std::move(runs_);
}

}  // namespace ordeal
