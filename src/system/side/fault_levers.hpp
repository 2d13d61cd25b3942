#pragma once

#include "side/stack.hpp"

namespace ordeal {

// One fault's hold on one real side, from its start to its clear.
class FaultLevers : public Levers {
 public:
  // `felt` is set once the fault has touched something.
  FaultLevers(Stack& stack, const Fault& fault, Json args, std::shared_ptr<bool> felt);

  const Fault& fault() const { return fault_; }
  Reply start(const Json& last);
  Reply clear(const Json& last);

  void kill_process() override;
  Reply stop_process() override;
  Reply restart_process() override;
  void pause_process() override;
  void resume_process() override;
  void switch_program() override { stack_.upgrade(); }
  void trouble_links(const LinkTrouble& trouble, const Aim& aim) override;
  void heal_links() override;
  void drop_connections() override;
  void edit_files(const std::vector<std::string>& globs, const FileEdit& edit) override;
  void move_clock(const std::function<WallTime(WallTime)>& move) override;
  Reply run_hook(std::string_view name) override;

  void trouble_disks(const DiskTrouble& trouble, const Aim& aim) override;
  void heal_disks() override;
  void lose_unsynced(const Aim& aim) override;
  void prepare_crash(const std::string& match, bool loses_power) override;
  Reply recover_from_crash() override;
  void set_crash_point(size_t at);
  bool crash_now();

 private:
  bool is_on_side() const { return fault_.links.empty(); }
  bool is_on_own_service() const { return is_on_side() && fault_.worker.empty(); }

  Stack& stack_;
  const Fault& fault_;
  Json args_;
  const Json* last_ = nullptr;
  std::vector<Dependency*> dependencies_;  // that it names
  std::vector<Service*> services_;         // their processes, or without links the side's own
  std::shared_ptr<bool> felt_;

  struct {
    std::string match;
    bool loses_power = false;
    bool has_come = false;
  } crash_;
};

}  // namespace ordeal
