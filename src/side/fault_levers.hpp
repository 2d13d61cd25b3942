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

 private:
  RealSide& side_;
  const Fault& fault_;
  Json args_;
  const Json* last_ = nullptr;
  std::vector<Proxy*> proxies_;     // of the links that it names
  std::vector<Service*> services_;  // their processes, or without links the side's own
  std::shared_ptr<bool> felt_;
};

}  // namespace ordeal
