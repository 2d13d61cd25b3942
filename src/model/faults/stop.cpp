#include "faults/kind.hpp"

namespace ordeal {

// SIGTERM, and a wait for the process to end.
FaultKind stop_fault() {
  return {.name = "stop",
          .target = FaultKind::Target::process,
          .start =
              [](Levers& levers, const Json& /*settings*/) {
                levers.stop_process();
                return Json::object();
              },
          .clear = restart_after_fault,
          .silences = true};
}

}  // namespace ordeal
