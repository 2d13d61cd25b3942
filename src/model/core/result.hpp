#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "core/finding.hpp"

namespace ordeal {

// What stories exercised, summed. It is what tells a pass from a run that checked nothing.
struct Tally {
  struct Use {
    size_t tried = 0;
    size_t worked = 0;  // an operation or probe succeeded on old; a fault touched something
    Json sample;        // an outcome from when it did not
  };

  size_t stories = 0;
  size_t events = 0;
  size_t skipped = 0;
  std::set<Contract> checked;
  std::map<std::string, Use> operations;
  std::map<std::string, Use> faults;
  std::map<std::string, Use> probes;
  std::map<std::string, size_t> goals;                        // stories that reached each
  std::map<std::string, std::map<std::string, size_t>> grid;  // operation, then active fault or ""

  void add(const Tally& other);
  std::vector<std::string> idle() const;
  std::vector<std::string> missing() const;
};

// An intended difference, from the plan's `accept` or from `ordeal accept`.
struct Acceptance {
  std::string id;  // a finding's id, or the rule's `at`
  std::string why;
  size_t count = 0;
  bool stale = false;
};

// A place where two runs of old differ: a learned rule, or stories given up.
struct Noise {
  std::string event;
  std::string path;
  Json rule;  // null when nothing could be learned
  size_t given_up = 0;
};

struct Performance {
  bool within_budget = true;
  double slowdown = 1;
  PerSide<double> seconds;
  PerSide<std::vector<double>> samples;
  std::optional<double> max_slowdown;
  std::optional<double> max_seconds;
};

// What `replay` did with one file, or `fuzz` with an earlier finding.
struct Replayed {
  std::string story_file;
  std::string id;  // of the finding that it showed or holds, if any
  size_t attempted = 0;
  size_t reproduced = 0;
  std::string remark;
  bool inconclusive = false;
};

struct Shard {
  size_t index = 0;
  size_t count = 1;
};

// What `check` timed.
struct Cost {
  double start_seconds = 0;
  double story_seconds = 0;
};

enum class Status { no_divergence_observed, divergent, inconclusive };

struct Result {
  std::string command;
  std::string plan;  // its name
  std::optional<uint64_t> seed;
  std::optional<Shard> shard;
  double seconds = 0;
  bool interrupted = false;
  Tally tally;
  std::vector<Finding> findings;
  std::vector<Finding> unconfirmed;
  std::vector<Replayed> replayed;
  std::vector<Replayed> fixed;
  std::vector<Acceptance> accepted;
  std::vector<Noise> noise;
  std::optional<Performance> performance;
  std::optional<Cost> cost;
  std::vector<std::string> doubts;  // each makes a run without findings inconclusive
  std::vector<std::string> notes;

  Status status() const;
  // "diverged", "matched" or "not_checked".
  const char* verdict_on(Contract contract) const;
  int exit_code() const;
};

const char* status_name(Status status);

}  // namespace ordeal
