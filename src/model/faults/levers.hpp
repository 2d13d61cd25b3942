#pragma once

#include <string>
#include <vector>

#include "core/duration.hpp"
#include "core/observation.hpp"

namespace ordeal {

// What happens to the calls on a link.
struct LinkTrouble {
  enum class Request { deliver, swallow, reset, refuse };
  enum class Answer { pass, swallow, close, corrupt, truncate };

  Request request = Request::deliver;
  Answer answer = Answer::pass;
  Duration delay{};
  int status = 0;            // if not 0, it replaces the reply
  std::string sql_state;     // if not empty, the database raises this error in place of the statement
  bool holds_reply = false;  // until the other operation of an overlap has had its turn

  bool is_late() const { return holds_reply || delay > Duration::zero(); }
  bool loses_reply() const { return answer == Answer::swallow || answer == Answer::close; }
};

// What happens to writes under a data folder.
struct DiskTrouble {
  int error = 0;
  bool fails_syncs = false;
};

// Narrows a fault to certain calls: those that match, less the first `after`, at most `times`.
struct Aim {
  std::string match;
  size_t after = 0;
  std::optional<size_t> times;
  bool spares_workers = false;

  bool is_narrowed() const { return !match.empty() || after > 0 || times; }
  // Counts one matching call, and says whether the fault hits it.
  bool take_turn();
};

// What a fault can do to one side. Each fault in force has its own, so a lever knows whom it acts for.
// Process levers act on the side's own process, or on the dependencies that the fault's `link` names.
// A reply is empty if all went well.
class Levers {
 public:
  virtual ~Levers() = default;

  virtual void kill_process() = 0;
  // Gives how the process ended, unless that was clean.
  virtual Reply stop_process() = 0;
  // Undoes either of those, unless another fault still holds the process down.
  virtual Reply restart_process() = 0;
  virtual void pause_process() = 0;
  virtual void resume_process() = 0;
  // The next start runs the side's own program, where it has been running old's.
  virtual void switch_program() = 0;

  virtual void trouble_links(const LinkTrouble& trouble, const Aim& aim) = 0;
  virtual void heal_links() = 0;
  virtual void drop_connections() = 0;

  // Gives `edit` the content of each file that matches; it answers with the new one, or nothing to delete it.
  using FileEdit = std::function<std::optional<std::string>(std::string content)>;
  virtual void edit_files(const std::vector<std::string>& globs, const FileEdit& edit) = 0;

  // Gives `move` the time of day; it answers with the new one.
  virtual void move_clock(const std::function<WallTime(WallTime)>& move) = 0;

  virtual void trouble_disks(const DiskTrouble& trouble, const Aim& aim) = 0;
  virtual void heal_disks() = 0;
  // For after `kill_process`. The aim counts files.
  virtual void lose_unsynced(const Aim& aim) = 0;
  // Says what a crash inside the next operation will be like; and restarts the process, if that crash came.
  virtual void prepare_crash(const std::string& match, bool loses_power) = 0;
  virtual Reply recover_from_crash() = 0;

  // Runs the fault's `start` or `clear`.
  virtual Reply run_hook(std::string_view name) = 0;
};

}  // namespace ordeal
