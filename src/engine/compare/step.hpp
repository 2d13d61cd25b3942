#pragma once

#include "core/observation.hpp"
#include "core/story.hpp"
#include "plan/query.hpp"

namespace ordeal {

// One event, and what both sides showed after it.
struct Step {
  size_t position = 0;  // among all of a run's steps; the same in every run of one story
  size_t number = 0;    // in the story, from 1; 0 for the start and for setup
  Event event;
  std::vector<std::string> faults;
  bool skipped = false;
  bool waited_out = false;  // probes that settle were given all their time, so theirs are final values
  PerSide<Observation> observations;
};

// The steps of one run, as they were seen, so that they can be judged again under other rules.
struct Recording {
  Deadline began;
  Deadline ended;
  Json vars;
  PerSide<Masks> masks;
  std::vector<Step> steps;
};

// What a condition sees: an observation with `event`, `faults` and `var`.
Json condition_input(const Json& observation, const Step& step, const Json& vars);

// What `cover` and a rule's `when` see. It is built only if one of them looks.
class BothSidesInput {
 public:
  BothSidesInput(const Step& step, const Json& vars, PerSide<const Observation*> observations)
      : step_(step), vars_(vars), observations_(observations) {}
  const QueryInput& get();

 private:
  const Step& step_;
  const Json& vars_;
  PerSide<const Observation*> observations_;
  Json json_;
  std::optional<QueryInput> input_;
};

}  // namespace ordeal
