#include "faults/kind.hpp"

namespace ordeal {

// Closes ordeal's connections to the side, or with `link` the side's connections to that dependency.
FaultKind disconnect_fault() {
  return {.name = "disconnect", .start = [](Levers& levers, const Json& /*settings*/) {
            levers.drop_connections();
            return Reply();
          }};
}

}  // namespace ordeal
