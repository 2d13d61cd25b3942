#include "faults/kind.hpp"

namespace ordeal {

// The dependency does the work, and the caller never hears of it.
FaultKind lose_reply_fault() {
  return link_fault_kind("lose_reply", [](Levers& levers, const Json& settings) {
    return start_link_trouble(levers, settings, {.answer = LinkTrouble::Answer::swallow});
  });
}

}  // namespace ordeal
