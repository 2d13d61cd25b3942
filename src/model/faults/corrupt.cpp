#include "faults/kind.hpp"

namespace ordeal {

// The reply's body is damaged, and its framing kept.
FaultKind corrupt_fault() {
  return link_fault_kind("corrupt", [](Levers& levers, const Json& settings) {
    return start_link_trouble(levers, settings, {.answer = LinkTrouble::Answer::corrupt});
  });
}

}  // namespace ordeal
