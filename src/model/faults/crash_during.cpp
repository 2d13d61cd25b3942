#include "faults/kind.hpp"

namespace ordeal {

// SIGKILL inside the next operation. Where it falls on each side, and what may come of it, is for
// the player and the judge to say.
FaultKind crash_during_fault() {
  return {.name = "crash_during",
          .target = FaultKind::Target::process,
          .settings = {{"match", FaultSetting::Type::text}, {"power_loss", FaultSetting::Type::flag}},
          .start =
              [](Levers& levers, const Json& settings) {
                levers.prepare_crash(settings.value("match", ""), settings.value("power_loss", false));
                return Reply();
              },
          .clear = [](Levers& levers) { return levers.recover_from_crash(); },
          .silences = true,
          .on_disk = true,
          .interrupts = true};
}

}  // namespace ordeal
