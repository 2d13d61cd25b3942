#pragma once

#include <atomic>

#include "compare/comparer.hpp"
#include "replay/observer.hpp"
#include "replay/trace.hpp"
#include "search/situation.hpp"

namespace ordeal {

struct PlayOptions {
  std::shared_ptr<const Rules> learned = std::make_shared<Rules>();
  std::shared_ptr<const std::vector<KnownDifference>> known = std::make_shared<std::vector<KnownDifference>>();
  std::optional<Role> only;  // one side alone, against `expect`
  bool with_interface = true;
  bool timed = false;              // only the operations matter: no probe is asked unless a `yields` needs it
  bool real_time = false;          // no wait is skipped
  bool keep = false;               // the recording, the shown steps and the logs
  bool learn_from = false;         // the experiences that guide the search
  bool strict = false;             // stop at an event whose `when` or `pick` does not hold
  bool past_mismatches = false;    // play every event, whatever differs
  bool afterwards = false;         // after a mismatch, clear the faults and try a few operations
  size_t final_from = ~size_t{0};  // from this step on, probes that settle get all their time
  const std::atomic<bool>* stop = nullptr;
};

// Plays one story on both sides, an event at a time, and compares after each.
class Lockstep : public Situation {
 public:
  // `header` is the story without its events.
  Lockstep(const Plan& plan, Stage& stage, const Story& header, PlayOptions options);

  // Starts the sides, compares the interface and plays `setup`. These give false once the story is over.
  bool open(Needs needs);
  bool play(const Event& event);
  Trace finish();

  const ActiveFaults& active_faults() const override { return active_; }
  const std::vector<Offer>& offers() const override { return offers_; }
  const std::vector<Experience>& experiences() const override { return trace_.experiences; }
  bool has_ended() const override { return trace_.met_until; }
  bool holds(const Query& condition) const override;
  std::vector<Json> picks(const Query& query) const override;

 private:
  Step begin_step(const Event& event, size_t number);
  void for_each_side(const std::function<void(Role)>& work);
  bool both_have_started();
  void observe_start();
  // Gives the mismatches that the event showed.
  std::vector<Mismatch> act(Step& step);
  std::vector<Mismatch> perform_operation(Step& step);
  void change_faults(Step& step);
  bool play_step(const Event& event, size_t number);
  bool meets_preconditions(const Event& event) const;
  void judge(const Step& step, std::vector<Mismatch> mismatches);
  Role lead() const { return options_.only.value_or(Role::old_side); }

  // lockstep_probes.cpp
  void settle_probes(Step& step);
  std::vector<Mismatch> compare_settled(Step& step);
  void drop_lone_probes(Step& step, Json& lone) const;

  // lockstep_memory.cpp
  void count(const Step& step);
  void remember(Step step);
  ShownStep show(const Step& step) const;
  void play_afterwards();

  // lockstep_crash.cpp: a crash inside an operation
  struct Crash {
    const Fault* fault = nullptr;
    size_t start = 0;                  // the place in the story of the event that enabled it
    std::vector<Observation> allowed;  // old's state before the operation, and after it
    bool was_midway = false;           // new reached the crash point
    bool is_whole = false;             // new came back in an allowed state
    bool is_suspect = false;           // it did not, and that is the story's mismatch unless old is no better
  };
  bool aim_crash();
  void finish_crash();
  Observation ask_old_for_state();
  bool came_back_whole(const Step& step) const;
  void judge_crash(const Step& step, std::vector<Mismatch>& mismatches);
  std::optional<Crash> crash_old_at(size_t point);
  void hold_crash_against_old();

  const Plan& plan_;
  Stage& stage_;
  PlayOptions options_;
  Trace trace_;
  Json vars_;
  std::optional<Comparer> comparer_;
  PerSide<std::optional<Observer>> observers_;
  ActiveFaults active_;
  std::vector<const Fault*> started_;
  std::vector<Offer> offers_;
  std::set<std::string> goals_met_;
  size_t positions_ = 0;
  bool with_probes_ = true;
  bool over_ = false;
  std::optional<Crash> crash_;  // from its operation until the restart
  std::optional<Crash> judged_crash_;

  // Old's latest observation as conditions see it. What an event did not observe is carried over.
  Json view_ = Json::object();
  std::optional<QueryInput> view_input_;
  uint64_t state_hash_ = 0;
};

}  // namespace ordeal
