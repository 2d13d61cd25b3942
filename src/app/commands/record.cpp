#include <fmt/format.h>

#include "commands/commands.hpp"
#include "compare/comparer.hpp"
#include "compare/noise.hpp"
#include "triage/reruns.hpp"

namespace ordeal {
namespace {

// Comments and YAML do not survive being written again, so such a file is kept beside the new one.
void keep_what_would_be_lost(Ledger& ledger, const fs::path& file) {
  const std::string text = read_file(file, max_document_bytes).value_or("");
  if (parse_json(text)) return;
  fs::path backup = file.string() + ".bak";
  for (int number = 2; fs::exists(backup); ++number) backup = fmt::format("{}.bak{}", file.string(), number);
  write_file_atomically(backup, text);
  ledger.note(fmt::format("{} is now plain JSON; it is kept as it was in {}", file.string(), backup.string()));
}

// What no envelope describes is left out of `expect`, since it would make every replay inconclusive.
Json without_unknown(const Json& rules) {
  Json known = Json::array();
  std::ranges::copy_if(rules, std::back_inserter(known), [](const Json& rule) {
    return member_or_null(member_or_null(rule, "varies"), "as") != envelope_kind_name(Envelope::Kind::unknown);
  });
  return known;
}

// `runs` are three runs of old under the rules that are to be stored.
void write_fixture(const Context& context, Ledger& ledger, const StoryFile& file, std::span<const Trace> runs,
                   bool plan_was_given) {
  const Plan& plan = *context.plan;
  const Rules rules = rules_from_json(without_unknown(context.book.rules_for(file.story)));
  const Recording& recording = runs.front().recording;
  std::vector<Mismatch> variations = find_variations(plan, rules, recording, runs[1].recording);
  std::ranges::move(find_variations(plan, rules, recording, runs[2].recording), std::back_inserter(variations));

  Story story = file.story;
  Comparer comparer(plan, rules, recording.vars, {recording.masks.old_side, recording.masks.old_side});
  for (const Step& step : recording.steps) {
    if (step.position > 0) comparer.pair_with_itself(step, Role::old_side);
    if (step.number == 0) continue;
    Json expect = step.skipped ? Json() : comparer.show(step, Role::old_side);
    for (const Mismatch& variation : variations) {
      Json* value = variation.position == step.position ? find_at(expect, variation.path) : nullptr;
      if (value == nullptr || *value == ignored_label) continue;
      *value = ignored_label;
      ledger.note(fmt::format("{}: old differs from old at event {}, {}, so that is not expected", file.file.string(),
                              written_count(story.events, step.number), format_path(variation.path)));
    }
    story.events[step.number - (step.event.overlap ? 2 : 1)].expect = std::move(expect);
  }
  story.compare = without_unknown(context.book.rules_needed_by(story));
  story.mismatch = nullptr;
  if (needs_of(plan, story.events).junctions) {
    ledger.note(
        fmt::format("{}: its `expect` holds the one way that old went at an overlap or a sweep, and a correct rewrite "
                    "may go another",
                    file.file.string()));
  }
  story.expects_restart_calls = needs_of(plan, story.events).restart;
  keep_what_would_be_lost(ledger, file.file);
  if (plan_was_given && story.plan.empty()) {
    write_story(file.file, story, plan);
  } else {
    write_file_atomically(file.file, to_pretty_text(story_to_json(story)));
  }
  Tally tally = runs.front().tally;
  tally.checked.clear();
  ledger.count(tally);
  ledger.add_replayed({.story_file = file.file, .attempted = runs.size(), .remark = "recorded"});
}

}  // namespace

Result run_record(const StoriesRequest& request, const RunSettings& settings) {
  const std::vector<StoryFile> files = read_stories(request.paths, request.plan_file, request.set);
  Session session({.command = "record", .plan = files.front().plan->name}, settings,
                  std::ranges::any_of(files, [](const StoryFile& file) { return file.plan->needs_one_job(); }));
  std::vector<Context> contexts;
  contexts.reserve(files.size());
  for (const StoryFile& file : files) contexts.push_back(session.context_for(file.plan));

  // Each story has its own rules, but they all wait out the same second.
  std::vector<std::vector<Trace>> runs;
  const bool has_run = session.guard([&] {
    std::vector<Lesson> lessons;
    lessons.reserve(files.size());
    for (size_t at = 0; at < files.size(); ++at) {
      PlayOptions options = old_alone(contexts[at], files[at].story, 1);
      options.for_fixture = true;
      lessons.emplace_back(contexts[at], files[at].story, std::move(options));
    }
    std::ranges::transform(lessons, std::back_inserter(runs), &Lesson::finish);
  });
  if (!has_run || session.runner.is_interrupted()) {
    session.ledger.doubt("it was stopped, and no story was changed");
    return session.finish();
  }
  session.guard([&] {
    for (size_t at = 0; at < files.size(); ++at)
      write_fixture(contexts[at], session.ledger, files[at], runs[at], !request.plan_file.empty());
  });
  return session.finish();
}

}  // namespace ordeal
