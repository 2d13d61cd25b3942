#include "faults/kind.hpp"

namespace ordeal {

// SIGSTOP. Requests are sent, time out, and are served once it is cleared.
FaultKind pause_fault() {
  return {.name = "pause",
          .target = FaultKind::Target::process,
          .start =
              [](Levers& levers, const Json& /*settings*/) {
                levers.pause_process();
                return Reply();
              },
          .clear =
              [](Levers& levers) {
                levers.resume_process();
                return Reply();
              },
          .silences = true,
          .suits_worker = true};
}

}  // namespace ordeal
