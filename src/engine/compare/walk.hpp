#pragma once

#include "compare/lens.hpp"
#include "compare/within.hpp"
#include "core/mismatch.hpp"

namespace ordeal {

// One place where two values differ, after the rules.
struct Difference {
  Path path;
  PerSide<std::optional<Json>> values;
  bool decisive = false;
  PerSide<std::string> kinds;  // for a decisive one: each side's failure, status, exit code or error type
  // For these, see Mismatch.
  std::shared_ptr<const Difference> as_text;
  std::string outside;
  bool cannot_be_judged = false;
};

struct WalkOptions {
  size_t limit = 32;
  // Where the old value is an `expect`, what it leaves out of an object is not compared.
  Against against = Against::new_side;
  Clocks clocks;
  // If not null, it gets the parts in which something was really compared: not just nulls, empty lists and what rules
  // ignore.
  ContractSet* compared = nullptr;
  // If not null, it gets what the rules excuse. Against another run it gets all that they do not excuse, too.
  std::vector<Deviation>* deviations = nullptr;
  const std::set<Path>* past = nullptr;  // see LookPast

  bool is_expect() const { return against == Against::expect; }
};

// Every difference between two observations, in the order of the contract: outcome, state, effects; keys sorted.
// Ids that meet for the first time are paired in `lens`.
std::vector<Difference> find_differences(Lens& lens, const RuleCursor& rules, PerSide<const Observation*> observations,
                                         const WalkOptions& options);

// A whole observation after the rules.
Json show_observation(const Lens& lens, const RuleCursor& rules, Role role, const Observation& observation);

}  // namespace ordeal
