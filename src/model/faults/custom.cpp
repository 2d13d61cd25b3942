#include "faults/kind.hpp"

namespace ordeal {

// Whatever the plan's own hooks do.
FaultKind custom_fault() {
  return {.name = "custom",
          .settings = {{"start", FaultSetting::Type::hook, true}, {"clear", FaultSetting::Type::hook, true}},
          .start = [](Levers& levers, const Json& /*settings*/) { return levers.run_hook("start"); },
          .clear = [](Levers& levers) { return levers.run_hook("clear"); }};
}

}  // namespace ordeal
