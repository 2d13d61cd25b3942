#include "faults/kind.hpp"

namespace ordeal {

// The reply is cut short, and the connection closed.
FaultKind truncate_fault() {
  return link_fault_kind("truncate", [](Levers& levers, const Json& settings) {
    return start_link_trouble(levers, settings, {.answer = LinkTrouble::Answer::truncate});
  });
}

}  // namespace ordeal
