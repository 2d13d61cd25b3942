#include <cerrno>

#include "faults/kind.hpp"

namespace ordeal {

// Writes under the data folder fail with ENOSPC.
FaultKind disk_full_fault() {
  return disk_trouble_kind("disk_full", [](Levers& levers, const Json& settings) {
    levers.trouble_disks({.error = ENOSPC}, read_aim(settings));
    return Reply();
  });
}

}  // namespace ordeal
