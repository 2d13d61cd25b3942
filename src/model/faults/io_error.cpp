#include <cerrno>

#include "faults/kind.hpp"

namespace ordeal {

// Writes and syncs under the data folder fail with EIO.
FaultKind io_error_fault() {
  return disk_trouble_kind("io_error", [](Levers& levers, const Json& settings) {
    levers.trouble_disks({.error = EIO, .fails_syncs = true}, read_aim(settings));
    return Reply();
  });
}

}  // namespace ordeal
