#include "commands/commands.hpp"
#include "plan/slices.hpp"
#include "triage/findings.hpp"
#include "triage/requirements.hpp"

namespace ordeal {
namespace {

// A story that is given to be shrunk is meant to diverge, so it is not taken at its word if it does not.
constexpr size_t least_attempts_before_giving_up = 12;

// An `expect` is true of the whole story, so it would hold every event before it in place.
Story without_expectations(Story story, size_t but_step = 0) {
  for (size_t at = 0; at < story.events.size(); ++at) {
    if (at + 1 != but_step) story.events[at].expect = nullptr;
  }
  return story;
}

class ShrinkCommand {
 public:
  ShrinkCommand(Session& session, const StoryFile& file, std::string output, bool exact)
      : session_(session),
        context_(session.context_for(file.plan)),
        story_(file.story),
        output_(std::move(output)),
        exact_(exact) {}

  void run() {
    const Conclusion conclusion = find_divergence();
    const Confirmation& last = conclusion.confirmation;
    if (last.kind != Confirmation::Kind::not_judged && !last.is_reproduced() && has_written_draft_) fs::remove(output_);
    if (!ticket_ && last.kind == Confirmation::Kind::not_judged) return session_.ledger.doubt(last.why_not_judged);
    if (!ticket_) count(last.trace);
    if (!ticket_ && last.kind == Confirmation::Kind::noise) ticket_ = session_.ledger.open(last.mismatch);
    if (ticket_) session_.ledger.close(*ticket_, fate_of(context_, last, [&] { return save(conclusion); }));
    if (last.kind == Confirmation::Kind::absent || last.kind == Confirmation::Kind::excused)
      session_.ledger.doubt("the story does not diverge, so there is nothing to shrink");
  }

 private:
  // The sides against each other first, then against the story's `expect`, then the interface.
  Conclusion find_divergence() {
    Inquiry inquiry = inquiry_into_stored(context_, without_expectations(story_));
    inquiry.attempts_if_absent =
        std::max({inquiry.attempts_if_absent, context_.attempts, least_attempts_before_giving_up});
    Conclusion conclusion = shrink(inquiry);
    const auto shows_nothing = [&] {
      return !ticket_ && conclusion.confirmation.kind != Confirmation::Kind::not_judged;
    };

    if (shows_nothing() &&
        std::ranges::any_of(story_.events, [](const Event& event) { return !event.expect.is_null(); })) {
      inquiry.story = story_;
      inquiry.is_first_look = true;
      conclusion.confirmation = confirm(context_, inquiry);
      inquiry.is_first_look = false;
      inquiry.story = without_expectations(story_, conclusion.confirmation.mismatch.step);
      if (conclusion.confirmation.is_reproduced()) conclusion = shrink(inquiry);
    }
    if (!shows_nothing() || !context_.plan->interface) return conclusion;
    Conclusion interface =
        shrink({.story = story_.with_events({}), .attempts = context_.attempts, .interface_only = true});
    return ticket_ ? interface : conclusion;
  }

  Conclusion shrink(const Inquiry& inquiry) {
    Investigation investigation{inquiry};

    // Written as it improves, so that even SIGKILL leaves the best story so far.
    const auto save_draft = [&](const Events& events) {
      Story draft = story_.with_events(renumber(*context_.plan, events));
      draft.compare = context_.book.rules_needed_by(draft);
      draft.mismatch = nullptr;
      write_story(output_, draft, *context_.plan);
      has_written_draft_ = fs::is_regular_file(output_);
    };
    investigation.prepare_to_shrink = [&](const Confirmation& first) {
      ticket_ = session_.ledger.open(first.mismatch);
      count(first.trace);
      session_.runner.confirm_despite_one_signal();
      return ShrinkSettings{.exact = exact_, .on_better = save_draft};
    };
    return investigate(context_, investigation);
  }

  void count(const Trace& trace) {
    session_.ledger.count(trace.tally);
    session_.ledger.enter_excused(trace.excused);
  }

  Finding save(const Conclusion& conclusion) {
    Finding finding = make_finding(context_, conclusion.confirmation);
    if (!conclusion.confirmation.is_reproduced()) return finding;
    Story story = make_reproducer(context_, conclusion.confirmation, conclusion.minimal);
    add_requirements(context_, story);
    write_story(output_, story, *context_.plan);
    finding.story_file = output_;
    finding.original_length = std::max(story_.events.size(), finding.length);
    finding.minimal = conclusion.minimal;
    finding.replays = conclusion.replays;
    return finding;
  }

  Session& session_;
  Context context_;
  const Story& story_;
  std::string output_;
  bool exact_;
  std::optional<Ledger::Ticket> ticket_;  // once the story has diverged
  bool has_written_draft_ = false;
};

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

  Session session({.command = "shrink", .plan = file.plan->name, .seed = file.story.seed}, settings,
                  file.plan->needs_one_job());
  ShrinkCommand command(session, file, output, exact);
  session.guard([&] { command.run(); });
  return session.finish();
}

}  // namespace ordeal
