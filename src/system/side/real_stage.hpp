#pragma once

#include <list>
#include <memory>

#include "replay/side.hpp"

namespace ordeal {

class PreparedFolders;
class RealSide;

// One job's pairs of real sides. It belongs to one thread, and needs that thread's loop.
class RealStage : public Stage {
 public:
  // What a story may do to save time, where the plan allows it.
  struct Shortcuts {
    bool reuse = false;    // take wiped processes, or a copy of a prepared folder
    bool overlap = false;  // start the next story's processes, and end the last one's, while it runs
    bool skip = true;      // skip waits
  };

  explicit RealStage(const Plan& plan, PreparedFolders* prepared = nullptr);
  ~RealStage() override;

  // For the next story.
  void allow(const Shortcuts& shortcuts) { shortcuts_ = shortcuts; }
  // Ends the story. Its processes are kept for another, or killed.
  void close();
  // Kills everything, as after an abort.
  void discard();
  // Whether the story that is open got wiped processes.
  bool is_reused() const { return is_reused_; }
  // How much of it has been skipped.
  Duration skipped() const;
  // What the plan or the story asks for and the sides cannot have.
  std::vector<std::string> remarks() const;

  std::optional<StartFailure> open(const Story& story, const Needs& needs, std::optional<Role> only) override;
  Side& side(Role role) override;
  void together(const std::function<void(Role)>& work) override;
  void rest(Duration duration) override;

 private:
  struct Pair {
    std::string recipe;  // all that went into starting it; empty if it must not be used again
    PerSide<std::unique_ptr<RealSide>> sides;
    Duration skipped{};  // in all its stories
  };
  struct Order;
  struct Early;

  std::string recipe_for(const Order& order) const;
  bool take_spare(const std::string& recipe, const Order& order);
  std::optional<StartFailure> start_fresh(const Order& order);
  std::optional<StartFailure> start_pair(Pair& pair, const Order& order);
  void retire(Pair pair);
  void agree_on_skipping();
  void level_clocks();

  const Plan& plan_;
  PreparedFolders* prepared_;
  Shortcuts shortcuts_;
  bool is_reused_ = false;
  bool ignores_now_ = false;
  Pair current_;
  std::list<Pair> spare_;
  Pair dying_;
  std::string last_order_;
  std::unique_ptr<Early> early_;
};

// Whether both of the story's programs have a `wipe`, and start alike whatever the seed is.
bool can_reuse_processes(const Plan& plan, const Story& story);

}  // namespace ordeal
