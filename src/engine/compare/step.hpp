#pragma once

#include "core/observation.hpp"
#include "core/story.hpp"
#include "plan/plan.hpp"

namespace ordeal {

// An argument that refers to something which only one side has yielded.
struct LoneArgument {
  std::string name;
  Role known_on = Role::old_side;
  Json value;
};

// A crash inside an operation. Each step has it, from that operation until the side is back.
struct Interruption {
  size_t fault_step = 0;                 // the number of the event that started the fault
  bool was_midway = false;               // new reached the crash point before the operation was over
  bool is_over = false;                  // this step restarts the sides
  std::vector<Observation> old_results;  // old's state before the operation and after it, if new is held to such
};

// An overlap is two steps, which both have the number of the second. The first holds its outcome alone.
struct OverlapPart {
  size_t lane = 0;
  std::string other;  // the name of the other operation
};

// One event, and what both sides showed after it.
struct Step {
  size_t position = 0;  // among all of a run's steps; the same in every run of one story
  size_t number = 0;    // in the story, from 1; 0 for the start and for setup
  Event event;
  std::vector<std::string> faults;
  bool skipped = false;
  bool waited_out = false;        // probes that settle were given all their time, so theirs are final values
  bool has_late_effects = false;  // some came while probes settled, so how many depends on how long that took
  PerSide<Observation> observations;
  PerSide<Role> programs{Role::old_side, Role::new_side};  // that the sides run

  const Fault* started_fault = nullptr;

  // On the story's clock: when the step was observed, how long after the start, and the longest that a start or an
  // event has taken so far, which is how far the sides can be out of step.
  WallTime time;
  Duration elapsed{};
  Duration leeway{};
  std::optional<LoneArgument> lone_argument;
  std::optional<Interruption> interruption;
  std::optional<OverlapPart> overlap;
  // Old has raced by now, or gone another way than the story says. So another run may differ with no noise at all.
  bool is_unrepeatable = false;
  // Not empty if this is a wait after the story's end: the names of the story's events, whose late effects it sees.
  std::set<std::string> lingers_after;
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

// Whether the selector's `in` and `when` let it apply to this step.
bool applies_to(const Selector& selector, const Step& step, BothSidesInput& input);

}  // namespace ordeal
