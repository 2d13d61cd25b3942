#include "faults/kind.hpp"

namespace ordeal {

// The request is delivered, and its reply is replaced with an error.
FaultKind status_fault() {
  return link_fault_kind("status",
                         [](Levers& levers, const Json& settings) {
                           return start_link_trouble(levers, settings, {.status = settings.value("status", 503)});
                         },
                         {{"status", FaultSetting::Type::status}});
}

}  // namespace ordeal
