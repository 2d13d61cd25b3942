#include <fmt/format.h>

#include "commands/commands.hpp"
#include "commands/performance.hpp"
#include "core/json_text.hpp"
#include "triage/story_replay.hpp"

namespace ordeal {
namespace {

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

class ReplayCommand {
 public:
  // Throws BadInput.
  ReplayCommand(Session& session, const std::vector<StoryFile>& files, const StoriesRequest& request, ReplayWay way)
      : session_(session), only_(way.only), traces_(way.trace) {
    for (const StoryFile& file : files) {
      // What is learned from one story does not excuse the next.
      items_.push_back({file, session.context_for(file.plan), describe_flags(request, only_, file.plan->secrets)});
      if (!file.plan->performance || only_) continue;
      const auto [timed, is_first] = timed_stories_.try_emplace(file.plan.get());
      if (is_first) timed->second = read_budget_stories(*file.plan);
      if (file.plan->performance->story_files.empty()) timed->second.push_back(file.story);
    }
  }

  void run() {
    // Only as many at a time as keep the jobs busy, so that a large folder does not swamp the machine.
    RealRunner& runner = session_.runner;
    const size_t width = 2 * runner.width() / items_.front().context.attempts + 1;
    runner.workers().limit_to(runner.width());
    std::span<Item> rest(items_);
    for (; !rest.empty() && !runner.is_interrupted(); rest = rest.subspan(std::min(width, rest.size())))
      replay_together(rest.first(std::min(width, rest.size())));
    if (!rest.empty()) session_.ledger.doubt("the run was stopped before every story had been replayed");

    for (Item& item : items_) {
      auto stories = timed_stories_.extract(item.file.plan.get());
      if (stories && !session_.ledger.has_doubts())
        measure_performance(item.context, session_.ledger, item.file.story, stories.mapped());
    }
  }

 private:
  struct Item {
    const StoryFile& file;
    Context context;
    std::string flags;
  };
  // A story, or the interface that goes with it.
  struct Part {
    const Item& item;
    StoryReplay replay;
    bool is_interface = false;
    size_t attempts = 0;
  };
  using Programs = std::tuple<const Plan*, bool, bool, std::string>;

  static Programs programs_of(const StoryFile& file) {
    return {file.plan.get(), file.story.self, file.story.swap, to_text(file.story.vars)};
  }

  // A saved finding is about its own mismatch; the interface has a finding of its own.
  bool wants_interface(const StoryFile& file) const {
    return file.plan->interface && !only_ && file.story.mismatch.is_null();
  }

  void replay_together(std::span<Item> items) {
    std::vector<Part> parts;
    for (Item& item : items) {
      const auto add = [&](bool is_interface) {
        parts.push_back({item,
                         {item.context,
                          session_.ledger,
                          item.file.story,
                          {item.file.file, only_, is_interface, item.flags, traces_}},
                         is_interface});
      };
      if (wants_interface(item.file) && interfaces_.try_emplace(programs_of(item.file)).second) add(true);
      add(false);
    }
    std::vector<RunRequest> requests;
    for (Part& part : parts) {
      std::vector<RunRequest> own = part.replay.first_attempts();
      part.attempts = own.size();
      std::ranges::move(own, std::back_inserter(requests));
    }
    std::vector<Trace> traces = session_.runner.run_all(requests);

    auto next = std::make_move_iterator(traces.begin());
    for (Part& part : parts) {
      const auto end = next + static_cast<ptrdiff_t>(part.attempts);
      enter_row(part, part.replay.judge({std::exchange(next, end), end}));
    }
  }

  // A story that shows nothing itself still has the verdict of its interface.
  void enter_row(const Part& part, Replayed row) {
    if (part.is_interface) {
      interfaces_.at(programs_of(part.item.file)) = std::move(row);
      return;
    }
    if (wants_interface(part.item.file) && row.id.empty() && !row.inconclusive) {
      const Replayed& interface = interfaces_.at(programs_of(part.item.file));
      row.id = interface.id;
      row.reproduced = std::min(interface.reproduced, row.attempted);
      row.inconclusive = interface.inconclusive;
      if (interface.inconclusive) row.remark = "the interface could not be judged";
    }
    session_.ledger.add_replayed(std::move(row));
  }

  Session& session_;
  std::optional<Role> only_;
  bool traces_;
  std::vector<Item> items_;
  std::map<const Plan*, std::vector<Story>> timed_stories_;
  std::map<Programs, Replayed> interfaces_;
};

}  // namespace

Result run_replay(const StoriesRequest& request, ReplayWay way, const RunSettings& settings) {
  const std::vector<StoryFile> files = read_stories(request.paths, request.plan_file, request.set);
  if (way.only) check_has_expect(files);
  Session session({.command = "replay",
                   .plan = files.front().plan->name,
                   .seed = files.size() == 1 ? std::optional(files.front().story.seed) : std::nullopt},
                  settings,
                  std::ranges::any_of(files, [](const StoryFile& file) { return file.plan->needs_one_job(); }));
  ReplayCommand command(session, files, request, way);
  session.guard([&] { command.run(); });
  return session.finish();
}

}  // namespace ordeal
