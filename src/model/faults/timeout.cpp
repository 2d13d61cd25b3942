#include "faults/kind.hpp"

namespace ordeal {

// A black hole: requests are neither delivered nor answered.
FaultKind timeout_fault() {
  return link_fault_kind("timeout", [](Levers& levers, const Json& settings) {
    return start_link_trouble(levers, settings, {.request = LinkTrouble::Request::swallow});
  });
}

}  // namespace ordeal
