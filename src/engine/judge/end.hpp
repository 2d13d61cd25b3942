#pragma once

#include <variant>

#include "compare/comparer.hpp"
#include "core/mismatch.hpp"
#include "play/side.hpp"

// The ways in which one run of a story can end.
namespace ordeal {

// A step with all that it takes to compare it again, under rules that are learned later.
struct JudgedStep {
  Step step;
  Json vars;
  PerSide<Masks> masks;
  std::shared_ptr<const Rules> learned;
  bool has_forked = false;  // see Deviation
  Aliases paired_before;
  LookPast looked_past;
};

// Every event was played, and nothing differed that is not excused.
struct Completed {};

// All the mismatches of the first step that has one which nothing excuses.
struct Mismatched {
  std::vector<Mismatch> mismatches;
  std::shared_ptr<const JudgedStep> step;  // null where a side did not start
};

// By right, one side has done what the other has not, so nothing after this could be compared.
struct Parted {
  enum class Cause { excused_difference, crash_inside_operation, another_way };
  Cause cause = Cause::excused_difference;
};

// The sides differ in a way that old might allow, and old could not be asked.
struct Undecided {
  Mismatched seen;
  std::string why;
};

// An event's `when` or `pick` did not hold.
struct PreconditionBroken {};

struct StartFailed {
  StartFailure failure;
};

// From outside: by a signal, or because time was up.
struct Stopped {};

// ordeal itself could not go on, or an adapter could not.
struct Broken {
  std::string why;
};

using End = std::variant<Completed, Mismatched, Parted, Undecided, PreconditionBroken, StartFailed, Stopped, Broken>;

}  // namespace ordeal
