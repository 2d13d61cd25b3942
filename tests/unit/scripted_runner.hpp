// Triage on a desk: the fake bank behind a runner whose every run follows a script, with a clock that only it moves.
#pragma once

#include "fakes.hpp"
#include "triage/review.hpp"
#include "triage/story_replay.hpp"

namespace ordeal::test {

// How one run goes.
struct Scene {
  enum class Trouble { none, no_start, broken, stopped };

  std::set<std::string> bugs;  // new's
  PerSide<Json> pongs;
  Trouble trouble = Trouble::none;
  Duration skipped{};
};

class ScriptedRunner : public Runner {
 public:
  std::vector<Trace> run_all(std::span<const RunRequest> requests) override {
    std::vector<Trace> traces;
    for (const RunRequest& request : requests) traces.push_back(play(request, script(request, runs++)));
    return traces;
  }
  size_t width() const override { return jobs; }
  void reduce_load() override {}
  Deadline now() const override { return now_; }
  void wait_until(Deadline moment) override { now_ = std::max(now_, moment); }
  bool is_out_of_time() const override { return runs >= runs_in_time; }
  bool is_overdue() const override { return is_out_of_time(); }
  std::optional<Duration> time_limit() const override { return limit; }
  Duration start_time() const override { return start; }
  void say(const std::string& /*line*/, bool /*lasting*/) const override {}

  Trace play(const RunRequest& request, const Scene& scene) {
    using Trouble = Scene::Trouble;
    if (scene.trouble == Trouble::broken) return {.story = request.story, .end = Broken{"out of descriptors"}};
    if (scene.trouble == Trouble::stopped) return {.story = request.story, .end = Stopped{}};
    FakeStage stage(scene.bugs);
    stage.pongs = scene.pongs;
    if (scene.trouble == Trouble::no_start) stage.start_failure = {.what = "new", .only_on = Role::new_side};
    Trace trace = replay_story(*request.plan, stage, request.story, request.options);
    trace.recording.began = now_;
    trace.recording.ended = now_ += std::chrono::milliseconds(100);
    trace.skipped = scene.skipped;
    return trace;
  }

  // It is given the request, and how many runs came before.
  std::function<Scene(const RunRequest&, size_t)> script = [](const RunRequest&, size_t) { return Scene(); };
  size_t runs = 0;
  size_t runs_in_time = SIZE_MAX;
  size_t jobs = 1;
  std::optional<Duration> limit;
  Duration start{};

 private:
  Deadline now_;
};

class MemoryArchive : public Archive {
 public:
  std::string save(Shelf shelf, const std::string& id, const Story& story, const Attachments& /*beside*/) override {
    shelves[shelf][id] = {.id = id, .file = id + ".json", .story = story};
    return id + ".json";
  }
  void remove(Shelf shelf, const std::string& id) override { shelves[shelf].erase(id); }
  std::vector<Entry> load(Shelf shelf) const override {
    std::vector<Entry> entries;
    if (!shelves.contains(shelf)) return entries;
    for (const auto& [id, entry] : shelves.at(shelf)) entries.push_back(entry);
    return entries;
  }
  void save_result(const Result& result) override { checkpoints.push_back(result); }

  std::map<Shelf, std::map<std::string, Entry>> shelves;
  std::vector<Result> checkpoints;
};

// One run of one command.
struct Desk {
  explicit Desk(MemoryArchive earlier = {}, const TriageSettings& settings = {})
      : archive(std::move(earlier)), triage(context, ledger, archive, settings) {}

  // What the search sees when it plays these events in this scene.
  std::optional<Sighting> see(const std::string& events, const Scene& scene) {
    const Story story = story_with(*context.plan, events);
    Trace trace = runner.play({context.plan, story, context.book.options_for(story)}, scene);
    return sighting_in(trace, {});
  }
  void always(const Scene& scene) {
    runner.script = [scene](const RunRequest&, size_t) { return scene; };
  }
  void review() { review_earlier_findings(context, ledger, archive, triage, {}); }
  Replayed replay(const Story& story) {
    StoryReplay replay(context, ledger, story, {.file = "story.json"});
    return replay.judge(runner.run_all(replay.first_attempts()));
  }
  Result result() const { return ledger.result(Ledger::Standing::finished, 0); }

  std::shared_ptr<const Plan> plan = bank_plan();
  ScriptedRunner runner;
  Ledger ledger{{}};
  Context context{plan, runner, RuleBook(*plan, {}, ledger)};
  MemoryArchive archive;
  Triage triage;
};

inline constexpr const char* big_deposit = R"([{"op": "ping"}, {"id": 1, "op": "open"}, {"op": "open"},
  {"op": "deposit", "args": {"account": {"$ref": 1}, "amount": 900}}])";
inline constexpr const char* one_ping = R"([{"op": "ping"}])";

// Each side answers a ping with a number of its own, as with a clock.
inline Scene with_clocks(size_t run, std::set<std::string> bugs = {}) {
  return {std::move(bugs), {object_of("value", 1000 + 20 * run), object_of("value", 1007 + 20 * run)}};
}

// Each side answers a ping with blanks, and never as many. No envelope describes that.
inline Scene with_moods(size_t run) {
  const auto mood = [](size_t number) { return object_of("value", std::string(1 + number % 997, ' ')); };
  return {.pongs = {mood(2 * run), mood(2 * run + 1)}};
}

}  // namespace ordeal::test
