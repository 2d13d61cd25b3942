#include "faults/kind.hpp"

namespace ordeal {

// Both sides stop, and the new side comes back as new on the data that old's program wrote.
FaultKind upgrade_fault() {
  return {.name = "upgrade",
          .target = FaultKind::Target::process,
          .start =
              [](Levers& levers, const Json& /*settings*/) {
                Reply reply = levers.stop_process();
                levers.switch_program();
                return reply;
              },
          .clear = restart_after_fault,
          .silences = true,
          .upgrades = true,
          .lingers = true};
}

}  // namespace ordeal
