#pragma once

#include "changes/change.hpp"
#include "core/finding.hpp"

// What shows that two findings have one cause.
//
// Two causes in one group is worse than one cause in two: the second is overlooked, and is accepted along with the
// first. So each kind of evidence has a condition that keeps it from holding by chance. That two operations both give
// 500, or that two numbers are both off by one, is no evidence.
namespace ordeal {

// From the strongest down.
enum class Evidence {
  same_story,
  same_place,
  same_wrong_thing,
  same_fault,
  same_change,
  same_mutation,
  same_gap,
  other_fault,
  same_restart,
  walks_past,
  none
};

// As in "grouped with 7f3a9c21: …".
const char* describe_evidence(Evidence evidence);

// A finding, with what is asked of it many times worked out once.
class FindingTraits {
 public:
  explicit FindingTraits(const Finding& finding);

  // `shorter` has no more events than this one.
  Evidence evidence_with(const FindingTraits& shorter, const std::vector<FindingTraits>& all) const;

  const Finding& finding() const { return *finding_; }

 private:
  const Mismatch& mismatch() const { return finding_->mismatch; }
  std::string event() const { return mismatch().signature.event(); }
  bool shows_too(const Mismatch& other) const;
  bool holds_operations_of(const FindingTraits& other) const;
  bool has_like_change(const FindingTraits& other) const;
  bool has_like_refusal(const FindingTraits& other) const;
  bool is_seen_without(const FindingTraits& other, const std::vector<FindingTraits>& all) const;

  bool shares_story(const FindingTraits& other, const std::vector<FindingTraits>& all) const;
  bool shares_place(const FindingTraits& shorter) const;
  bool shares_wrong_thing(const FindingTraits& other) const;
  bool shares_symptom(const FindingTraits& other) const;
  bool shares_change(const FindingTraits& other) const;
  bool shares_mutation(const FindingTraits& other) const;
  bool shares_gap(const FindingTraits& other) const;
  bool differs_in_fault_alone(const FindingTraits& other) const;
  bool shares_restart(const FindingTraits& shorter) const;
  bool stays_silent_like(const FindingTraits& other) const;
  std::vector<Json> events_that_pass(const FindingTraits& shorter) const;
  bool needs_argument_of(const FindingTraits& shorter) const;
  bool carries_gap_of(const FindingTraits& shorter) const;

  const Finding* finding_;
  Change change_;
  std::optional<Mutation> mutation_;       // if that is to blame
  std::string story_;                      // as text; empty unless it is minimal
  std::multiset<std::string> operations_;  // before its last event
  std::set<std::string> wrong_ids_;        // their places; empty unless it is minimal
};

}  // namespace ordeal
