#include "faults/kind.hpp"

namespace ordeal {

// Connections are reset before anything is delivered.
FaultKind reset_fault() {
  return link_fault_kind("reset", [](Levers& levers, const Json& settings) {
    return start_link_trouble(levers, settings, {.request = LinkTrouble::Request::reset});
  });
}

}  // namespace ordeal
