#pragma once

#include <list>
#include <memory>

#include "replay/side.hpp"

namespace ordeal {

class RealSide;

// One job's pairs of real sides. It belongs to one thread, and needs that thread's loop.
class RealStage : public Stage {
 public:
  explicit RealStage(const Plan& plan);
  ~RealStage() override;

  // Whether the next story may get processes that were wiped, where the plan allows that.
  void allow_reuse(bool allowed) { may_reuse_ = allowed; }
  // Ends the story. Its processes are kept for another, or killed.
  void close();
  // Kills everything, as after an abort.
  void discard();
  // Whether the story that is open got wiped processes.
  bool is_reused() const { return is_reused_; }

  std::optional<StartFailure> open(const Story& story, bool upgrades, std::optional<Role> only) override;
  Side& side(Role role) override;
  void together(const std::function<void(Role)>& work) override;
  void rest(Duration duration) override;

 private:
  struct Pair {
    std::string recipe;  // all that went into starting it; empty if it must not be used again
    PerSide<std::unique_ptr<RealSide>> sides;
  };

  std::string recipe_for(const Story& story, const Json& vars) const;
  bool take_spare(const std::string& recipe, const Json& vars, uint64_t seed);
  std::optional<StartFailure> start_pair(const Story& story, const Json& vars, bool upgrades, std::optional<Role> only);

  const Plan& plan_;
  bool may_reuse_ = false;
  bool is_reused_ = false;
  Pair current_;
  std::list<Pair> spare_;
};

// Whether both of the story's programs have a `wipe`, and start alike whatever the seed is.
bool can_reuse_processes(const Plan& plan, const Story& story);

}  // namespace ordeal
