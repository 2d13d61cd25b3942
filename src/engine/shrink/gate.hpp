#pragma once

#include <functional>
#include <memory>
#include <unordered_map>

#include "core/mismatch.hpp"
#include "plan/plan.hpp"

namespace ordeal {

// What replaying one candidate showed.
struct Verdict {
  std::optional<Mismatch> mismatch;  // its first
  size_t played = 0;                 // events, up to that one
  std::vector<size_t> skipped;       // the places of those that had no value to refer to
  std::vector<Json> numbers;         // in old's last outcome
};

// Replays candidates, all at once if it can. It gives fewer verdicts than candidates when time is up.
using Replayer = std::function<std::vector<Verdict>(const std::vector<Events>&)>;

// The replays of one shrink, shared by every gate in it.
class Trials {
 public:
  Trials(Replayer replayer, size_t width) : replayer_(std::move(replayer)), width_(width) {}

  // The verdict on `candidates[at]`. Those after it are replayed alongside. Null when time is up.
  const Verdict* verdict(const std::vector<Events>& candidates, size_t at);
  size_t replays() const { return replays_; }
  // Verdicts asked for. Unlike replays, it does not depend on the width, so budgets count these.
  size_t asked() const { return asked_; }
  bool ran_out() const { return ran_out_; }

 private:
  struct Known {
    Verdict verdict;
    bool asked = false;
  };

  Replayer replayer_;
  size_t width_;
  std::unordered_map<std::string, Known> verdicts_;
  size_t replays_ = 0;
  size_t asked_ = 0;
  bool ran_out_ = false;
};

// The one place where a candidate is accepted; passes only propose.
class Gate {
 public:
  enum class Goal {
    signature,  // the first mismatch keeps its signature
    exact,      // and its event and both values
    any,        // any mismatch will do
  };

  Gate(const Plan& plan, Trials& trials, Goal goal, const Events& events, const Verdict& verdict);

  // Takes the first candidate that meets the goal. Gives its place; empty if none does.
  std::optional<size_t> offer(const std::vector<Events>& candidates);
  bool offer(Events candidate) { return offer(std::vector<Events>{std::move(candidate)}).has_value(); }
  // A gate on the first candidate from `at` on that meets the goal, which leaves this one as it is.
  // `at` moves past it.
  std::optional<Gate> branch(const std::vector<Events>& candidates, size_t& at);
  void adopt(const Gate& branch);

  const Plan& plan() const { return *plan_; }
  const Events& events() const { return events_; }
  const Verdict& verdict() const { return verdict_; }
  Goal goal() const { return goal_; }
  size_t acceptances() const { return acceptances_; }
  const Trials& trials() const { return *trials_; }

  // No more verdicts are asked for once `trials().asked()` reaches this.
  size_t budget = ~size_t{0};
  std::function<void(const Events&)> on_better;

 private:
  std::optional<size_t> find_fitting(const std::vector<Events>& candidates, size_t from);
  bool meets_goal(const Verdict& verdict) const;
  void take(const Events& events, const Verdict& verdict);

  const Plan* plan_;
  Trials* trials_;
  Goal goal_;
  Events events_;
  Verdict verdict_;
  std::set<std::string> held_;  // every story that it has held, so that passes cannot go round in circles
  size_t acceptances_ = 0;
};

}  // namespace ordeal
