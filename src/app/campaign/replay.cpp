#include <fmt/format.h>

#include "campaign/commands.hpp"
#include "campaign/performance.hpp"
#include "core/bytes.hpp"
#include "report/wording.hpp"

namespace ordeal {
namespace {

class StoryReplay {
 public:
  StoryReplay(Run& run, const StoryFile& file, std::optional<Role> only)
      : run_(run), session_(run, file.plan), file_(file), only_(only) {
    session_.add_rules(file.story.compare, false);
    if (!file.story.mismatch.is_null()) recorded_ = mismatch_from_json(file.story.mismatch);
  }

  // Most stories pass, and those can all be in flight at once. Any other gets a hearing of its own.
  void start() {
    PlayOptions options = session_.options();
    options.only = only_;
    options.with_interface = wants_interface();
    for (size_t attempt = 0; !recorded_ && attempt < run_.settings.attempts; ++attempt)
      first_look_.push_back(session_.start(file_.story, options, true));
  }

  void look() {
    std::vector<Trace> traces = run_.collect(std::move(first_look_), [&] { return run_.is_interrupted(); });
    const auto is_uneventful = [](const Trace& trace) {
      return !trace.start_failure && !trace.cut_short && trace.mismatches.empty() && trace.interface_mismatches.empty();
    };
    if (!traces.empty() && std::ranges::all_of(traces, is_uneventful))
      passed_ = Judgement{.trace = std::move(traces.front()), .attempted = traces.size()};
    for (const Trace& trace : traces) {
      if (!seen_ && !trace.mismatches.empty()) seen_ = trace.mismatches.front();
    }
    const auto failed = [](const Trace& trace) { return trace.start_failure.has_value(); };
    if (!traces.empty() && std::ranges::all_of(traces, failed))
      throw NeverStarted(traces.front().start_failure->describe());
  }

  void judge() {
    run_.say("replaying " + file_.file.string());
    const bool about_interface = recorded_ && recorded_->observed_in() == Contract::interface;
    const Judgement judgement = passed_ ? std::move(*passed_)
                                        : confirm(session_, {.story = file_.story,
                                                             .suspect = recorded_ ? recorded_ : seen_,
                                                             .attempts = run_.settings.attempts,
                                                             .interface = about_interface,
                                                             .persistent = seen_.has_value(),
                                                             .only = only_,
                                                             .with_interface = wants_interface()});
    if (judgement.kind == Judgement::Kind::cut_short) throw MachineryError("it was interrupted");
    run_.result.tally.add(judgement.trace.tally);
    session_.count_excuses(judgement.trace.excused);
    row.attempted = judgement.attempted;
    if (judgement.interface_differs && !about_interface) {
      take(confirm(session_,
                   {.story = file_.story.with_events({}), .attempts = run_.settings.attempts, .interface = true}));
    }
    take(judgement);
    if (judgement.kind == Judgement::Kind::absent && seen_) take_glimpse(judgement);
    if (row.remark.empty() && judgement.trace.state_forked &&
        judgement.trace.story.events.size() < file_.story.events.size()) {
      row.remark = fmt::format("stopped at event {}, where an accepted difference in state parts the sides",
                               judgement.trace.story.events.size());
    }
  }

  Session& session() { return session_; }
  const StoryFile& file() const { return file_; }
  Replayed row;

 private:
  // A saved finding is about its own mismatch; the interface has a finding of its own.
  bool wants_interface() const { return !only_ && !recorded_; }

  void take(const Judgement& judgement) {
    if (judgement.kind == Judgement::Kind::noise) {
      session_.count_noise(judgement.mismatch);
      row.remark = fmt::format("given up at event {}: old differs from old at {}", judgement.mismatch.step,
                               format_path(judgement.mismatch.path));
    }
    if (judgement.kind != Judgement::Kind::reproduced) {
      if (recorded_) row.id = finding_id(*recorded_, file_.story.events);
      if (recorded_ && row.remark.empty())
        row.remark =
            judgement.trace.excused.empty() ? "the recorded mismatch is gone" : "what differs is accepted or known";
      return;
    }
    Finding finding = make_finding(session_, judgement);
    finding.story_file = file_.file;
    finding.original_length = file_.story.events.size();
    row.id = finding.id;
    row.reproduced = recorded_ ? judgement.as_suspected : judgement.reproduced;
    if (recorded_ && judgement.as_suspected == 0) {
      row.remark =
          fmt::format("this is not the recorded mismatch, which was at step {}, {}: old {}, new {}", recorded_->step,
                      format_path(recorded_->path), first_characters(describe_value(recorded_->values.old_side), 100),
                      first_characters(describe_value(recorded_->values.new_side), 100));
      finding.notes.push_back(row.remark);
    }
    finding.minimal =
        recorded_ && judgement.as_suspected > 0 && member_or_null(file_.story.mismatch, "minimal") != Json(false);
    const bool is_repeat = finding.contract == Contract::interface &&
                           std::ranges::count(run_.result.findings, finding.id, &Finding::id) > 0;
    if (!is_repeat) run_.result.findings.push_back(std::move(finding));
  }

  // It showed once among other stories, and never again by itself.
  void take_glimpse(const Judgement& judgement) {
    Finding& finding = run_.result.unconfirmed.emplace_back(make_finding(session_, judgement));
    finding.story_file = file_.file;
    finding.steps.clear();
  }

  Run& run_;
  Session session_;
  const StoryFile& file_;
  std::optional<Role> only_;
  std::optional<Mismatch> recorded_;
  std::optional<Mismatch> seen_;
  std::vector<std::future<Trace>> first_look_;
  std::optional<Judgement> passed_;
};

// What the story file does not say of how it was run.
std::string describe_flags(const StoriesRequest& request, std::optional<Role> only, const Masks& secrets) {
  std::string flags = request.plan_file.empty() ? "" : " --plan " + shell_quote(request.plan_file);
  if (only) flags += fmt::format(" --side {}", role_name(*only));
  for (const auto& [name, text] : request.set)
    flags += " --set " + shell_quote(name + "=" + apply_masks(text, secrets));
  return flags;
}

void check_has_expect(const std::vector<StoryFile>& files) {
  std::vector<Diagnostic> problems;
  for (const StoryFile& file : files) {
    if (std::ranges::any_of(file.story.events, [](const Event& event) { return !event.expect.empty(); })) continue;
    problems.push_back({file.file.string() + " has no `expect` to hold one side to", "`ordeal record` writes them"});
  }
  if (!problems.empty()) throw BadInput(std::move(problems));
}

}  // namespace

Result run_replay(const StoriesRequest& request, std::optional<Role> only, const RunSettings& settings) {
  const std::vector<StoryFile> files = read_stories(request.paths, request.plan_file, request.set);
  if (only) check_has_expect(files);
  Run run("replay", settings,
          std::ranges::any_of(files, [](const StoryFile& file) { return file.plan->needs_one_job(); }));
  if (files.size() == 1) run.result.seed = files.front().story.seed;
  std::list<StoryReplay> replays;
  std::map<const Plan*, std::vector<Story>> budget_stories;
  for (const StoryFile& file : files) {
    replays.emplace_back(run, file, only).row.story_file = file.file;
    if (!file.plan->performance || only) continue;
    if (!budget_stories.contains(file.plan.get())) budget_stories[file.plan.get()] = read_budget_stories(*file.plan);
    if (file.plan->performance->story_files.empty()) budget_stories[file.plan.get()].push_back(file.story);
  }

  // Only as many at a time as keep the jobs busy, so that a large folder does not swamp the machine.
  const size_t width = std::max<size_t>(1, 2 * run.pace.jobs() / settings.attempts + 1);
  run.workers.limit_to(run.pace.jobs());
  for (auto begin = replays.begin(); begin != replays.end() && !run.is_interrupted();) {
    const auto end = std::ranges::next(begin, static_cast<ptrdiff_t>(width), replays.end());
    for (auto one = begin; one != end; ++one) one->start();
    for (auto one = begin; one != end; ++one) one->row.inconclusive = !guarded(run, [&] { one->look(); });
    for (; begin != end; ++begin) {
      begin->row.inconclusive = begin->row.inconclusive || !guarded(run, [&] { begin->judge(); });
      if (begin->row.inconclusive) begin->row.remark = "inconclusive";
      run.result.replayed.push_back(begin->row);
    }
  }
  if (run.result.replayed.size() < replays.size())
    run.doubt("the run was stopped before every story had been replayed");
  if (const std::string flags = describe_flags(request, only, run.secrets); !flags.empty()) {
    for (Finding& finding : run.result.findings) finding.notes.push_back("to see it again, add" + flags);
  }
  for (StoryReplay& replay : replays) {
    auto stories = budget_stories.extract(replay.file().plan.get());
    if (stories && run.result.doubts.empty())
      guarded(run, [&] { measure_performance(replay.session(), replay.file().story, stories.mapped()); });
  }
  return run.finish();
}

}  // namespace ordeal
