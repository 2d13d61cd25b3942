#pragma once

#include <set>

#include "compare/step.hpp"
#include "core/mismatch.hpp"
#include "plan/plan.hpp"

namespace ordeal {

// A finding that is reported or accepted already.
struct KnownDifference {
  std::string id;
  std::string signature;
  Events shape;  // a story must hold these, by name and in order, to be showing the same thing
  bool accepted = false;

  bool covers(const Mismatch& mismatch, const Events& events) const {
    return signature == mismatch.signature && holds_in_order(events, shape);
  }
};

struct Excuse {
  enum class Kind { known, accepted_finding, accepted_rule, named_by_story };

  Kind kind = Kind::known;
  std::string id;  // the finding's; for a rule, its place in the plan's `accept`
  Mismatch mismatch;
};

// Why a mismatch need not end its story, if there is a reason.
std::optional<Excuse> find_excuse(const Plan& plan, const std::vector<KnownDifference>& known, const Story& so_far,
                                  const Mismatch& mismatch, const Step& step, BothSidesInput& input);

}  // namespace ordeal
