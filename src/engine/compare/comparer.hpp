#pragma once

#include "compare/step.hpp"
#include "compare/walk.hpp"
#include "core/mismatch.hpp"

namespace ordeal {

Clocks clocks_between(const Step& first, const Step& second);

// Differences that would hide others, and are excused, so that the comparison has to get past them.
struct LookPast {
  std::set<Path> places;  // of statuses, which hide their bodies, and of lists, whose lengths hide their items
  size_t most_mismatches = 1000;

  bool operator==(const LookPast&) const = default;
};

// Compares the steps of one story, in order: it remembers which ids are partners. A copy can try a step out.
class Comparer {
 public:
  // `learned` must outlive it.
  Comparer(const Plan& plan, const Rules& learned, const Json& vars, const PerSide<Masks>& masks);
  // One for values that this one has shown: each label that it has given stands only for itself.
  Comparer for_shown_values() const;

  std::vector<Mismatch> compare(const Step& step);
  // For `compare`, from now on.
  void look_past(LookPast past) { past_ = std::move(past); }
  const LookPast& looks_past() const { return past_; }
  // The parts in which the latest `compare` really compared something.
  ContractSet compared() const { return compared_; }
  // What the rules excused in it.
  const std::vector<Deviation>& excused() const { return deviations_; }
  // The same step as two runs of old saw it.
  std::vector<Mismatch> compare_runs(const Step& first, const Step& second);
  // All in which that side of `second` differs from old's side of `first`, whether it is excused or not.
  std::vector<Deviation> deviations_between(const Step& first, const Step& second, Role role);
  // Where the event's `expect` is missed, on the sides that ran.
  std::vector<Mismatch> check_expect(const Step& step, std::optional<Role> only);
  // For one side alone: gives its ids their labels.
  void pair_with_itself(const Step& step, Role role);

  // For a step without the story before it.
  void take_as_forked() { lens_.has_forked = true; }
  void take_as_paired(Aliases aliases) { lens_.aliases = std::move(aliases); }

  // An observation after the rules.
  Json show(const Step& step, Role role) const;
  Json show_outcome(const Step& step, Role role) const;
  const Lens& lens() const { return lens_; }

 private:
  RuleCursor rules_for(const Step& step, PerSide<const Observation*> observations) const;
  std::vector<Mismatch> compare_as(const Step& step, PerSide<const Observation*> observations, WalkOptions options);

  const Plan* plan_;
  const Rules* learned_;
  const Json* vars_;
  Lens lens_;
  LookPast past_;
  ContractSet compared_;
  std::vector<Deviation> deviations_;
  PerSide<std::optional<Lens>> expect_lenses_;
};

}  // namespace ordeal
