#pragma once

#include "compare/lens.hpp"
#include "compare/within.hpp"

namespace ordeal {

// What the envelopes at one place make of a difference there.
struct Allowance {
  enum class Kind { none, within, unjudged };
  Kind kind = Kind::none;
  std::string why_not;                // empty if no envelope speaks of it
  std::vector<Deviation> deviations;  // without their paths
};

// Holds differences against the envelopes of their places. It keeps the pairs of tokens in the lens.
class EnvelopeCheck {
 public:
  using Pair = PerSide<const Json*>;

  EnvelopeCheck(Lens& lens, const Clocks& clocks, Against against) : lens_(lens), clocks_(clocks), against_(against) {}

  // For two values that differ as wholes, or two lists that are known by their shapes. Without `commit`, it leaves the
  // lens as it is.
  Allowance of_values(Pair values, const RuleCursor& rules, bool commit);
  // For two outcomes that differ in their status, failure or error.
  Allowance of_kinds(const PerSide<std::string>& kinds, const RuleCursor& rules, bool commit);

  // The rule that frees the order of these lists; null if none does.
  const Rule* rule_for_order(Pair lists, const RuleCursor& rules) const;

  // Two lists of calls without those that a side makes by itself now and then. Empty if there is nothing to take out.
  std::optional<PerSide<Json>> without_background(Pair calls, const RuleCursor& rules, Allowance& allowance) const;

 private:
  // Gives why it is not excused.
  std::string hold(Deviation& deviation, const RuleCursor& rules, bool commit);
  Allowance of_texts(Pair texts, const RuleCursor& rules, bool commit);
  Deviation compare_lengths(Pair lists, const RuleCursor& rules) const;
  Allowance conclude(Allowance allowance, const RuleCursor& rules, bool commit);

  Lens& lens_;
  const Clocks& clocks_;
  Against against_;
};

// What each item of a list has under that key.
Json column_of(const Json& items, const std::string& key);

}  // namespace ordeal
