#include <fmt/format.h>

#include "campaign/commands.hpp"
#include "campaign/reruns.hpp"
#include "compare/noise.hpp"

namespace ordeal {
namespace {

// Comments and YAML do not survive being written again, so such a file is kept beside the new one.
void keep_what_would_be_lost(Run& run, const fs::path& file) {
  const std::string text = read_file(file, max_document_bytes).value_or("");
  if (parse_json(text)) return;
  fs::path backup = file.string() + ".bak";
  for (int number = 2; fs::exists(backup); ++number) backup = fmt::format("{}.bak{}", file.string(), number);
  write_file_atomically(backup, text);
  run.result.notes.push_back(
      fmt::format("{} is now plain JSON; it is kept as it was in {}", file.string(), backup.string()));
}

// `runs` are three runs of old under the rules that are to be stored.
void write_fixture(Session& session, const StoryFile& file, std::span<const Trace> runs, bool plan_was_given) {
  Run& run = session.run;
  const Plan& plan = session.plan();
  const Rules rules = rules_from_json(session.rules());
  const Recording& recording = runs.front().recording;
  std::vector<Mismatch> wobbles = find_wobbles(plan, rules, recording, runs[1].recording);
  std::ranges::move(find_wobbles(plan, rules, recording, runs[2].recording), std::back_inserter(wobbles));

  Story story = file.story;
  Comparer comparer(plan, rules, recording.vars, {recording.masks.old_side, recording.masks.old_side});
  for (const Step& step : recording.steps) {
    if (step.position > 0) comparer.pair_with_itself(step, Role::old_side);
    if (step.number == 0) continue;
    Json expect = step.skipped ? Json() : comparer.show(step, Role::old_side);
    for (const Mismatch& wobble : wobbles) {
      Json* value = wobble.position == step.position ? find_at(expect, wobble.path) : nullptr;
      if (value == nullptr || *value == ignored_label) continue;
      *value = ignored_label;
      run.result.notes.push_back(fmt::format("{}: old differs from old at event {}, {}, so that is not expected",
                                             file.file.string(), step.number, format_path(wobble.path)));
    }
    story.events[step.number - 1].expect = std::move(expect);
  }
  story.compare = session.rules_for(story.events);
  story.mismatch = nullptr;
  keep_what_would_be_lost(run, file.file);
  if (plan_was_given && story.plan.empty()) {
    write_story(file.file, story, plan);
  } else {
    write_file_atomically(file.file, to_pretty_text(story_to_json(story)));
  }
  run.result.tally.add(runs.front().tally);
  run.result.tally.checked.clear();
  run.result.replayed.push_back({.story_file = file.file, .attempted = runs.size(), .remark = "recorded"});
}

}  // namespace

Result run_record(const StoriesRequest& request, const RunSettings& settings) {
  const std::vector<StoryFile> files = read_stories(request.paths, request.plan_file, request.set);
  Run run("record", settings,
          std::ranges::any_of(files, [](const StoryFile& file) { return file.plan->needs_one_job(); }));
  // Each story has its own rules, but they all wait out the same second.
  std::list<Session> sessions;
  std::vector<std::pair<Session*, Story>> stories;
  for (const StoryFile& file : files) {
    sessions.emplace_back(run, file.plan).add_rules(file.story.compare, false);
    stories.emplace_back(&sessions.back(), file.story);
  }
  guarded(run, [&] {
    const std::vector<Trace> runs = calibrate(stories, false, 1);
    if (run.is_interrupted()) return run.doubt("it was stopped, and no story was changed");
    for (size_t at = 0; at < files.size(); ++at)
      write_fixture(*stories[at].first, files[at], std::span(runs).subspan(3 * at, 3), !request.plan_file.empty());
  });
  return run.finish();
}

}  // namespace ordeal
