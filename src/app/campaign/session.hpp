#pragma once

#include "campaign/accepted.hpp"
#include "campaign/pace.hpp"
#include "campaign/workers.hpp"
#include "replay/play.hpp"

namespace ordeal {

// What all commands that run stories take.
struct RunSettings {
  size_t attempts = 5;
  size_t jobs = 0;  // 0: from the machine
  std::optional<Duration> time;
  bool fresh = false;
  // How many times the user has asked to stop. Once ends searching and shrinking, twice confirming too.
  const std::atomic<int>* interruptions = nullptr;
  // A line on what is going on now; `lasting` if it is worth keeping on the screen.
  std::function<void(const std::string& line, bool lasting)> progress;
};

// One command's run: its workers, its clock, and the result so far.
class Run {
 public:
  Run(std::string command, RunSettings given, bool one_job);

  bool is_out_of_time() const;
  // So far past `time` that even a mismatch in hand gets no more attempts than it needs.
  bool is_overdue() const;
  bool is_interrupted(int times = 1) const {
    return settings.interruptions != nullptr && *settings.interruptions >= times;
  }
  double seconds() const { return to_seconds(Clock::now() - began_); }
  void say(const std::string& line, bool lasting = false) const;
  void doubt(std::string reason);

  // Waits for all of them. If `give_up` says so first, they are aborted, and come back `cut_short`.
  std::vector<Trace> collect(std::vector<std::future<Trace>> futures, const std::function<bool()>& give_up);
  Trace collect_one(std::future<Trace> future, const std::function<bool()>& give_up);
  void wait_until_alone();
  void wait_until(Deadline moment) const;
  Result finish();

  RunSettings settings;
  Result result;
  int patience = 1;  // the interruptions that it takes to stop it confirming
  Masks secrets;
  Pace pace;
  Workers workers;

 private:
  Deadline began_ = Clock::now();
};

// A run's dealings with one plan: the rules that it has learned, and the differences that it knows.
class Session {
 public:
  Session(Run& owner, std::shared_ptr<const Plan> plan);

  const Plan& plan() const { return *plan_; }
  const std::shared_ptr<const Plan>& shared_plan() const { return plan_; }
  // With the rules and known differences as they are now.
  PlayOptions options() const { return {.learned = compiled_rules_, .known = known_}; }
  std::future<Trace> start(Story story, PlayOptions options, bool fresh);

  const Json& rules() const { return rules_; }
  // `learned` ones are news for the report; the others come from a stored story.
  void add_rules(const Json& rules, bool learned);
  // Those that can matter to this story.
  Json rules_for(const Events& events) const;

  const std::vector<AcceptedFinding>& accepted() const { return accepted_; }
  void add_known(std::vector<KnownDifference> differences);
  bool is_known(const Mismatch& mismatch, const Events& events, std::string* id = nullptr) const;
  bool knows_signature(const std::string& signature) const {
    return std::ranges::count(*known_, signature, &KnownDifference::signature) > 0;
  }
  // Counts, for the result, the known and accepted differences that a story walked past.
  void count_excuses(const std::vector<Excuse>& excuses);
  void count_known(const std::string& id);
  void count_noise(const Mismatch& mismatch);

  Run& run;
  bool has_started = false;                      // both sides have come up at least once
  std::map<std::string, size_t> failed_lessons;  // by signature: how often no rule could be learned
  std::set<std::string> noisy_signatures;

 private:
  std::shared_ptr<const Plan> plan_;
  Json rules_ = Json::array();
  std::shared_ptr<const Rules> compiled_rules_ = std::make_shared<Rules>();
  std::shared_ptr<const std::vector<KnownDifference>> known_ = std::make_shared<std::vector<KnownDifference>>();
  std::vector<AcceptedFinding> accepted_;
};

// Thrown when a side does not start where a run cannot go on without it.
class NeverStarted : public std::runtime_error {
  using std::runtime_error::runtime_error;
};

// Runs `work`. If ordeal's own machinery fails in it, or a side never starts, that becomes a doubt of the run.
bool guarded(Run& run, const std::function<void()>& work);

}  // namespace ordeal
