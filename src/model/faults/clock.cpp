#include "faults/kind.hpp"

namespace ordeal {

// The time of day steps, as when it is set by hand. Timeouts that are under way are not affected.
FaultKind clock_fault() {
  return {.name = "clock",
          .target = FaultKind::Target::process,
          .settings = {{"by", FaultSetting::Type::signed_duration}, {"to", FaultSetting::Type::time}},
          .start =
              [](Levers& levers, const Json& settings) {
                levers.move_clock([&](WallTime now) {
                  return parse_time(settings.value("to", ""))
                      .value_or(now + parse_duration(settings.value("by", "")).value_or(Duration()));
                });
                return Reply();
              },
          .lingers = true,
          .moves_clock = true};
}

}  // namespace ordeal
