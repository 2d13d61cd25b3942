#pragma once

#include "plan/plan.hpp"

namespace ordeal {

// What must be known of a story before its sides are started.
struct Needs {
  bool upgrade = false;        // the new side begins with old's program
  bool watched_disks = false;  // it has disk faults
  bool restart = false;        // it is likely to restart a side
  bool junctions = false;      // it may have an overlap or a sweep
};

Needs needs_of(const Plan& plan, const Events& events);

}  // namespace ordeal
