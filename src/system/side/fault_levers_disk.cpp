// A side's disks, and the levers on them.

#include "side/fault_levers.hpp"

namespace ordeal {

void RealSide::watch_disks() {
  for (const Fault& fault : plan_.faults) {
    if (!fault.kind->on_disk) continue;
    if (fault.links.empty()) service_.watch_disk();
    for (Dependency& dependency : dependencies_) {
      if (std::ranges::count(fault.links, dependency.proxy.link().name) > 0) dependency.service->watch_disk();
    }
  }
}

void RealSide::review_disks() {
  for (const Service* service : services()) {
    if (Disk* disk = service->disk()) disk->review();
  }
}

RealSide::FaultLevers& RealSide::levers_of(const Fault& fault) {
  return **std::ranges::find_if(active_, [&](const auto& levers) { return &levers->fault() == &fault; });
}

void RealSide::set_crash_point(const Fault& fault, size_t at) { levers_of(fault).set_crash_point(at); }
bool RealSide::crash_now(const Fault& fault) { return levers_of(fault).crash_now(); }

void RealSide::FaultLevers::trouble_disks(const DiskTrouble& trouble, const Aim& aim) {
  for (Service* service : services_) service->disk()->start_trouble(this, trouble, aim, felt_);
}

void RealSide::FaultLevers::heal_disks() {
  for (Service* service : services_) service->disk()->end_trouble(this);
}

void RealSide::FaultLevers::lose_unsynced(const Aim& aim) {
  for (Service* service : services_) {
    for (const std::string& name : service->disk()->lose_power(aim))
      service->log().remark(name + " is back to its last sync");
  }
}

void RealSide::FaultLevers::prepare_crash(const std::string& match, bool loses_power) {
  crash_ = {.match = match, .loses_power = loses_power};
}

void RealSide::FaultLevers::set_crash_point(size_t at) { side_.service_.disk()->set_crash_point(crash_.match, at); }

bool RealSide::FaultLevers::crash_now() {
  kill_process();
  crash_.has_come = true;
  const std::string stopped_call = side_.service_.disk()->lift_crash_point();
  side_.note(stopped_call.empty() ? "killed after the operation" : "killed before " + stopped_call);
  if (crash_.loses_power) lose_unsynced({});
  return !stopped_call.empty();
}

Json RealSide::FaultLevers::recover_from_crash() { return crash_.has_come ? restart_process() : Json::object(); }

}  // namespace ordeal
