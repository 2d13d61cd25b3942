#pragma once

#include "compare/lens.hpp"
#include "core/mismatch.hpp"

namespace ordeal {

// One place where two values differ, after the rules.
struct Difference {
  Path path;
  PerSide<std::optional<Json>> values;
  bool decisive = false;
  PerSide<std::string> kinds;  // for a decisive one: each side's failure, status, exit code or error type
  std::shared_ptr<const Difference> as_text;  // see Mismatch
};

struct WalkOptions {
  size_t limit = 32;
  // The old value is an `expect`: what it leaves out of an object is not compared.
  bool subset = false;
  // If not null, it gets the parts in which something was really compared: not just nulls, empty lists and what rules
  // ignore.
  ContractSet* compared = nullptr;
};

// Every difference between two observations, in the order of the contract: outcome, state, effects; keys sorted.
// Ids that meet for the first time are paired in `lens`.
std::vector<Difference> find_differences(Lens& lens, const RuleCursor& rules, PerSide<const Observation*> observations,
                                         const WalkOptions& options);

// A whole observation after the rules.
Json show_observation(const Lens& lens, const RuleCursor& rules, Role role, const Observation& observation);

}  // namespace ordeal
