#include "faults/kind.hpp"

namespace ordeal {

// Replies come late.
FaultKind delay_fault() {
  return link_fault_kind("delay",
                         [](Levers& levers, const Json& settings) {
                           return start_link_trouble(levers, settings,
                                                     {.delay = *parse_duration(string_of(settings.at("by")))});
                         },
                         {{"by", FaultSetting::Type::duration, true}});
}

}  // namespace ordeal
