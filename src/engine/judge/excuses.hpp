#pragma once

#include "changes/reach.hpp"
#include "compare/step.hpp"

namespace ordeal {

// Why a mismatch need not end its story.
struct Excuse {
  enum class Kind {
    known,        // a finding of this run
    provisional,  // one that waits to be confirmed
    accepted_finding,
    accepted_rule,
    named_by_story,
    echo,         // a known difference in state, showing in another place
    consequence,  // it has been found to follow from one
    cannot_be_judged,
  };

  Kind kind = Kind::known;
  std::string id;   // the finding's, or `acceptance_id` of the rule; empty where a story names only a signature
  std::string why;  // the rule's
  Mismatch mismatch;
  ContractSet takes_along;    // the parts of the observation whose differences in this step are its doing
  bool is_left_over = false;  // in state, from an earlier step
  size_t latest_step = 0;     // where a story keeps only the first of its like: the last step that had one

  bool is_acceptance() const { return kind == Kind::accepted_finding || kind == Kind::accepted_rule; }
  bool is_consequence() const { return kind == Kind::echo || kind == Kind::consequence; }
  // Whether only this run knows of it, so that a story which has to get past it must name it.
  bool is_of_this_run() const {
    return kind == Kind::known || kind == Kind::provisional || kind == Kind::named_by_story ||
           kind == Kind::consequence;
  }
  // "it is the accepted finding 7f3a9c21"
  std::string describe() const;
};

// A mismatch that needs no second look.
struct KnownDifference {
  Excuse::Kind kind = Excuse::Kind::known;
  std::string id;
  Mismatch name;  // without its values
  Events shape;   // a story must hold these, by name, to be showing the same thing
  std::optional<LengthChange> length;
  Signature after;                     // if not empty, it is known only in stories where that has changed a value
  std::shared_ptr<const Reach> reach;  // of a narrow acceptance, which alone then decides

  std::optional<std::string> fault;  // the latest that the story must have started
  bool needs_several_faults = false;
  std::function<bool(const Mismatch&)> only_if;  // if set, it asks something of the values

  // What is like `mismatch`, in stories of that shape.
  static KnownDifference like(Excuse::Kind kind, std::string id, const Mismatch& mismatch, Events shape);

  bool covers(const Mismatch& mismatch, const StorySoFar& so_far) const;
};
using KnownDifferences = std::vector<KnownDifference>;

// How a rule in the plan's `accept` is named in a result.
std::string acceptance_id(const AcceptRule& rule);

// By a finding alone.
std::optional<Excuse> find_known(const KnownDifferences& known, const StorySoFar& so_far, const Mismatch& mismatch);
// By the plan's `accept`, a finding, or the story's `known`.
std::optional<Excuse> find_excuse(const Plan& plan, const KnownDifferences& known, const StorySoFar& so_far,
                                  const Mismatch& mismatch, const Step& step, BothSidesInput& input);

// Whether it is the mismatch that the story was saved for. Nothing but its own finding may explain that away.
bool is_recorded_in(const Story& story, const Mismatch& mismatch);

}  // namespace ordeal
