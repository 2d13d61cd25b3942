#include "faults/kind.hpp"

namespace ordeal {

// SIGTERM, and a wait for the process to end. A crash or a hang on the way is the event's outcome.
FaultKind stop_fault() {
  return {.name = "stop",
          .target = FaultKind::Target::process,
          .start = [](Levers& levers, const Json& /*settings*/) { return levers.stop_process(); },
          .clear = restart_after_fault,
          .silences = true,
          .suits_worker = true};
}

}  // namespace ordeal
