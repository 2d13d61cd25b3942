#include "faults/kind.hpp"

namespace ordeal {

// The dependency does the work, and the caller never hears of it. It is left waiting, or with `close` cut off.
FaultKind lose_reply_fault() {
  const auto start = [](Levers& levers, const Json& settings) {
    const auto answer = settings.value("close", false) ? LinkTrouble::Answer::close : LinkTrouble::Answer::swallow;
    return start_link_trouble(levers, settings, {.answer = answer});
  };
  return link_fault_kind("lose_reply", start, {{"close", FaultSetting::Type::flag}});
}

}  // namespace ordeal
