#pragma once

#include "core/path.hpp"
#include "core/role.hpp"
#include "plan/rule.hpp"

namespace ordeal {

using ValuePair = PerSide<std::optional<Json>>;  // empty where absent

// What the time was for two observations, in seconds.
struct Clocks {
  PerSide<double> now;  // since 1970; 0 if it is not known
  double leeway = 0;    // by how much the two may be out of step
  double elapsed = 0;   // since the story began
};

// One respect in which two values differ before the rules: a word, a list's order, the kind of an outcome.
struct Deviation {
  Envelope::Kind aspect = Envelope::of_value;
  std::string part;
  ValuePair values;       // for a list's length, the lengths
  PerSide<Json> details;  // for a length, the shapes of the items

  const Rule* rule = nullptr;  // that speaks of it, if any does
  bool is_excused = false;
  bool is_uuid = false;       // two random UUIDs have become partners, which takes no rule
  bool is_mispaired = false;  // both fit, but one has another partner
  // Chance has sent the sides different ways here, or had done so earlier, so they may differ by right afterwards.
  bool forks = false;
  bool is_after_fork = false;
  Path path;
};

}  // namespace ordeal
