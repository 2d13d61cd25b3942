#pragma once

#include "changes/change.hpp"
#include "changes/circumstances.hpp"

namespace ordeal {

// What accepting a finding covers: its change, at its place, in its circumstances.
class Reach {
 public:
  // `story` is the finding's, and `requirements` are those that it has stored.
  Reach(const Plan& plan, const Story& story, const std::optional<Requirements>& requirements);

  // For a finding that was accepted later than `earlier`, as one that `earlier` did not cover.
  void widen_by(const Reach& earlier);

  bool covers(const Mismatch& mismatch, const StorySoFar& so_far) const;
  // Where one side does what the other refuses, what it stores and sends differs too. Whether the finding showed that
  // in this part of the observation.
  bool takes_along(Contract contract) const { return along_.has(contract); }

  bool is_guessed() const { return circumstances_.is_guessed(); }
  // A sentence for each place.
  std::vector<std::string> describe() const;

 private:
  struct Place {
    Mismatch example;
    Change change;
  };

  std::vector<Place> places_;  // several only for an interface
  Circumstances circumstances_;
  ContractSet along_;
};

// The story's mismatch, as a change.
Change change_in(const Story& story);

}  // namespace ordeal
