#pragma once

#include "compare/comparer.hpp"

// The oracle for a step that has more than one right result.
//
// When a fault strikes inside an operation, the result depends on where it strikes, and the two sides have no places
// in common: a rewrite makes other calls. So new is not held to what old did in the same run, but to all that old can
// do. Its result must be one that old gives when the fault strikes somewhere. Results are held against each other as
// they are shown, with ids as labels, since those of another run have other ids.
namespace ordeal {

class OneOfOld {
 public:
  // `comparer` has paired the ids of the story so far.
  OneOfOld(const Plan& plan, const Comparer& comparer, const Step& step);

  // What new left behind: its state, or that it did not come back.
  const Json& new_result() const { return new_result_; }
  // The same of one of old's observations in this run.
  Json result_of(const Observation& observation, Role role) const;
  bool is_met_by(const Json& old_result) const;

 private:
  const Plan* plan_;
  Comparer comparer_;
  Step step_;  // without observations
  Json new_result_;
};

// One more way in which old played the story.
struct OldTry {
  std::optional<Json> result;  // empty if it could not be played
  bool is_last = false;        // there is no further way
};

struct OldAnswer {
  enum class Kind { gives_it_too, never_gives_it, unknown };
  Kind kind = Kind::unknown;
  size_t tries = 0;
};

// Tries old's ways in turn, numbered from 1, until one gives new's result.
OldAnswer ask_old(const OneOfOld& oracle, const std::function<OldTry(size_t way)>& try_old);

}  // namespace ordeal
