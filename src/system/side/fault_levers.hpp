#pragma once

#include "side/real_side.hpp"

namespace ordeal {

// One fault's hold on one real side.
class RealSide::FaultLevers : public Levers {
 public:
  FaultLevers(RealSide& side, const Fault& fault, Json args);

  const Fault& fault() const { return fault_; }
  Json start(const Json& last);
  Json clear(const Json& last);

  void kill_process() override;
  void stop_process() override;
  Json restart_process() override;
  void pause_process() override;
  void resume_process() override;
  void switch_program() override;
  void trouble_links(const LinkTrouble& trouble, const Aim& aim) override;
  void heal_links() override;
  void drop_connections() override;
  void edit_files(const std::vector<std::string>& globs, const FileEdit& edit) override;
  void move_clock(const std::function<WallTime(WallTime)>& move) override;
  Json run_hook(std::string_view name) override;

  // fault_levers_disk.cpp
  void trouble_disks(const DiskTrouble& trouble, const Aim& aim) override;
  void heal_disks() override;
  void lose_unsynced(const Aim& aim) override;
  void prepare_crash(const std::string& match, bool loses_power) override;
  Json recover_from_crash() override;
  void set_crash_point(size_t at);
  bool crash_now();

 private:
  RealSide& side_;
  const Fault& fault_;
  Json args_;
  const Json* last_ = nullptr;
  std::vector<Proxy*> proxies_;     // of the links that it names
  std::vector<Service*> services_;  // their processes, or without links the side's own
  std::shared_ptr<bool> felt_;
  struct {
    std::string match;
    bool loses_power = false;
    bool has_come = false;
  } crash_;
};

}  // namespace ordeal
