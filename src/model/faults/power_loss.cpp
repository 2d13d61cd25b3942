#include "faults/kind.hpp"

namespace ordeal {

// SIGKILL, and each file goes back to what it held at its last sync.
FaultKind power_loss_fault() {
  return {.name = "power_loss",
          .target = FaultKind::Target::process,
          .settings = aim_settings(),
          .start =
              [](Levers& levers, const Json& settings) {
                levers.kill_process();
                levers.lose_unsynced(read_aim(settings));
                return Reply();
              },
          .clear = restart_after_fault,
          .silences = true,
          .on_disk = true};
}

}  // namespace ordeal
