#pragma once

#include <map>
#include <string>
#include <vector>

#include "core/mismatch.hpp"

namespace ordeal {

// A difference that a story walked past, and why it does not count, in words.
struct PassedDifference {
  Mismatch mismatch;
  std::string why;
};

// One event of a story as a report shows it: both observations, after the rules.
struct ShownStep {
  size_t step = 0;  // 0 for setup
  Json event;
  std::vector<std::string> faults;  // active once the event is done
  bool skipped = false;
  PerSide<Json> observations;
  PerSide<std::string> kinds;  // each outcome in a word or two
  std::vector<PassedDifference> passed;
  PerSide<Json> interleavings;  // of an overlap: a list of {lane, call} and {lane, note}
};

struct Progress {
  double seconds = 0;
  size_t stories = 0;
  size_t events = 0;
};

// A confirmed and shrunk mismatch. Unconfirmed ones take the same shape.
struct Finding {
  std::string id;
  Contract contract = Contract::outcome;
  Mismatch mismatch;
  std::vector<Mismatch> also;  // the other differences in the same observation
  std::vector<std::string> faults;
  bool is_race = false;  // its story has an overlap

  std::string story_file;
  uint64_t seed = 0;
  Json vars = Json::object();
  size_t original_length = 0;
  size_t length = 0;
  bool minimal = false;
  size_t replays = 0;

  size_t attempted = 0;
  size_t reproduced = 0;
  bool flaky = false;
  bool varies = false;  // each attempt showed this mismatch, with parts of its values new each time
  std::map<std::string, size_t> other_attempts;  // what the attempts that did not reproduce it showed

  size_t count = 1;     // stories that showed it
  std::string history;  // for fuzz: "new" or "still there"
  Progress found_after;
  std::vector<std::string> notes;
  std::vector<ShownStep> steps;
  std::vector<ShownStep> afterwards;  // the next clean operations
  PerSide<std::string> logs;          // their ends

  // Its last event has an argument that shrinking could not make plain.
  bool needs_particular_argument = false;
  std::string group;          // the same for findings that have one cause
  std::string earlier_group;  // of one that is still there: the group that it was in
  std::string grouped_by;     // the evidence for that; empty for the one that leads the group
};

}  // namespace ordeal
