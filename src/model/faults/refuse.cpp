#include "faults/kind.hpp"

namespace ordeal {

// Nothing listens. Aimed at certain calls it resets them, since a call is known only once it has connected.
FaultKind refuse_fault() {
  return link_fault_kind("refuse", [](Levers& levers, const Json& settings) {
    return start_link_trouble(levers, settings, {.request = LinkTrouble::Request::refuse});
  });
}

}  // namespace ordeal
