#include "plan/needs.hpp"

namespace ordeal {

Needs needs_of(const Plan& plan, const Events& events) {
  Needs needs{.junctions = has_overlap(events)};
  for (const Event& event : events) {
    if (event.kind != Event::Kind::fault) continue;
    const Fault& fault = *plan.find_fault(event.name);
    needs.upgrade = needs.upgrade || fault.kind->upgrades;
    needs.watched_disks = needs.watched_disks || fault.kind->on_disk;
    needs.junctions = needs.junctions || fault.sweeps;
    needs.restart = needs.restart || fault.silences_side();
  }
  return needs;
}

}  // namespace ordeal
