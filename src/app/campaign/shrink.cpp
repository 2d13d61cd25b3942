#include "campaign/commands.hpp"
#include "campaign/shrinker.hpp"
#include "plan/slices.hpp"

namespace ordeal {
namespace {

// An `expect` is true of the whole story, so it would hold every event before it in place.
Story without_expectations(Story story, size_t but_step) {
  for (size_t at = 0; at < story.events.size(); ++at) {
    if (at + 1 != but_step) story.events[at].expect = nullptr;
  }
  return story;
}

Judgement first_look(Session& session, const Story& story) {
  std::optional<Mismatch> recorded;
  if (!story.mismatch.is_null()) recorded = mismatch_from_json(story.mismatch);
  const auto ask = [&](const Story& asked, bool interface) {
    Inquiry inquiry{.story = asked, .suspect = recorded, .attempts = 2, .interface = interface, .quick = true};
    Judgement judgement = confirm(session, inquiry);
    // It may be flaky.
    inquiry.attempts = std::max<size_t>(session.run.settings.attempts, 10);
    return judgement.kind == Judgement::Kind::absent && !interface ? confirm(session, inquiry) : judgement;
  };
  const Story plain = without_expectations(story, 0);
  Judgement judgement = ask(plain, false);
  if (judgement.kind != Judgement::Kind::reproduced &&
      std::ranges::any_of(story.events, [](const Event& event) { return !event.expect.is_null(); })) {
    judgement = ask(story, false);
    judgement.trace.story = without_expectations(judgement.trace.story, judgement.mismatch.step);
  }
  if (judgement.kind == Judgement::Kind::reproduced || judgement.kind == Judgement::Kind::cut_short ||
      !session.plan().interface)
    return judgement;
  Judgement interface = ask(plain.with_events({}), true);
  return interface.kind == Judgement::Kind::reproduced ? interface : judgement;
}

void shrink_to_file(Session& session, const Story& story, const std::string& output, bool exact) {
  Run& run = session.run;
  const Plan& plan = session.plan();
  const Judgement first = first_look(session, story);
  run.patience = 2;  // from here on there is something worth confirming
  run.result.tally.add(first.trace.tally);
  session.count_excuses(first.trace.excused);
  Judgement last = first;
  Shrunk shrunk{.minimal = true};
  size_t replays = 0;
  const bool interface = first.mismatch.observed_in() == Contract::interface;
  const auto confirm_events = [&](const Events& events, const Mismatch& mismatch) {
    return confirm(session, {.story = story.with_events(events),
                             .suspect = mismatch,
                             .attempts = run.settings.attempts,
                             .interface = interface,
                             .persistent = true});
  };
  // Written as it improves, so that even SIGKILL leaves the best story so far.
  const auto save_draft = [&](const Events& events) {
    Story draft = story.with_events(renumber(plan, events));
    draft.compare = session.rules_for(events);
    draft.mismatch = nullptr;
    write_story(output, draft, plan);
  };

  Judgement start = first;
  bool fresh = run.settings.fresh;
  for (bool again = first.kind == Judgement::Kind::reproduced; again;) {
    if (!interface) {
      Shrinker shrinker(session, start, fresh);
      shrunk = shrinker.shrink({.exact = exact, .on_better = save_draft});
      replays += shrinker.replays();
    }
    last = confirm_events(renumber(plan, shrunk.events), shrunk.verdict.mismatch.value_or(first.mismatch));
    switch (sequel_to_shrink(session, start, last, fresh)) {
      case Sequel::shrink_as_flaky: start = last; break;
      case Sequel::shrink_on_fresh: fresh = true; break;
      case Sequel::keep_unshrunk:
        shrunk.minimal = false;
        last = confirm_events(first.trace.playable_story().events, first.mismatch);
        [[fallthrough]];
      case Sequel::keep: again = false;
    }
  }
  if (last.kind == Judgement::Kind::noise) session.count_noise(last.mismatch);
  if (last.kind == Judgement::Kind::cut_short) return run.doubt("it was stopped before the story was confirmed");
  if (last.kind != Judgement::Kind::reproduced) {
    if (replays > 0 && fs::is_regular_file(output)) fs::remove(output);
    return run.doubt("the story does not diverge, so there is nothing to shrink");
  }
  write_story(output, make_reproducer(session, last, shrunk.minimal), plan);
  Finding& finding = run.result.findings.emplace_back(make_finding(session, last));
  finding.story_file = output;
  finding.original_length = story.events.size();
  finding.minimal = shrunk.minimal;
  finding.replays = replays;
}

}  // namespace

Result run_shrink(const StoriesRequest& request, std::string output, bool exact, const RunSettings& settings) {
  const std::vector<StoryFile> files = read_stories(request.paths, request.plan_file, request.set);
  if (files.size() > 1) throw BadInput(request.paths.front() + " holds several stories", "`shrink` takes one");
  const StoryFile& file = files.front();
  if (output.empty()) output = fs::path(file.file).replace_extension(".min.json");
  for (const fs::path& input : {file.file, fs::path(file.plan->file)}) {
    if (std::error_code ignored; fs::equivalent(input, output, ignored))
      throw BadInput("-o names " + input.string() + ", which `shrink` never changes");
  }
  if (fs::is_directory(output)) throw BadInput("-o names the folder " + output, "it takes a file");

  Run run("shrink", settings, file.plan->needs_one_job());
  run.result.seed = file.story.seed;
  Session session(run, file.plan);
  session.add_rules(file.story.compare, false);
  guarded(run, [&] { shrink_to_file(session, file.story, output, exact); });
  return run.finish();
}

}  // namespace ordeal
