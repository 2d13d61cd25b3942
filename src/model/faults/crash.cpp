#include "faults/kind.hpp"

namespace ordeal {

// SIGKILL. The page cache survives it, so it does not test fsync.
FaultKind crash_fault() {
  return {.name = "crash",
          .target = FaultKind::Target::process,
          .start =
              [](Levers& levers, const Json& /*settings*/) {
                levers.kill_process();
                return Reply();
              },
          .clear = restart_after_fault,
          .silences = true,
          .suits_worker = true};
}

}  // namespace ordeal
