#pragma once

#include "compare/step.hpp"
#include "core/mismatch.hpp"
#include "plan/plan.hpp"

namespace ordeal {

// A finding that is reported or accepted already.
struct KnownDifference {
  std::string id;
  Signature signature;
  Events shape;  // a story must hold these, by name and in order, to be showing the same thing
  bool accepted = false;

  bool covers(const Mismatch& mismatch, const Events& events) const {
    return signature == mismatch.signature && holds_in_order(events, shape);
  }
};
using KnownDifferences = std::vector<KnownDifference>;

// Why a mismatch need not end its story.
struct Excuse {
  enum class Kind { known, accepted_finding, accepted_rule, named_by_story, cannot_be_judged };

  Kind kind = Kind::known;
  std::string id;   // the finding's, or `acceptance_id` of the rule; empty where a story names only a signature
  std::string why;  // the rule's
  Mismatch mismatch;

  bool is_acceptance() const { return kind == Kind::accepted_finding || kind == Kind::accepted_rule; }
};

// How a rule in the plan's `accept` is named in a result.
std::string acceptance_id(const AcceptRule& rule);

// By a finding alone.
std::optional<Excuse> find_known(const KnownDifferences& known, const Events& events, const Mismatch& mismatch);
// By the plan's `accept`, a finding, or the story's `known`.
std::optional<Excuse> find_excuse(const Plan& plan, const KnownDifferences& known, const Story& so_far,
                                  const Mismatch& mismatch, const Step& step, BothSidesInput& input);

}  // namespace ordeal
