#pragma once

#include <sys/types.h>

#include <map>
#include <optional>
#include <vector>

#include "core/duration.hpp"

// What /proc says of processes and of the machine.
namespace ordeal {

struct ProcessStatus {
  pid_t parent = 0;
  bool is_running = false;  // as opposed to asleep
  bool is_exiting = false;
  bool is_plain_fork = false;  // it still runs its parent's program
  uint64_t cpu_ticks = 0;
};

std::optional<ProcessStatus> status_of(pid_t process);

// Who is whose child. It reads a process only once, so that asking again costs little more than listing /proc.
class ProcessTree {
 public:
  std::vector<pid_t> descendants_of(pid_t ancestor);

 private:
  struct Entry {
    ino_t inode = 0;  // of its folder in /proc, which tells it from an earlier process with its number
    pid_t parent = 0;
  };

  void refresh();

  std::map<pid_t, Entry> processes_;
};

inline std::vector<pid_t> descendants_of(pid_t ancestor) { return ProcessTree().descendants_of(ancestor); }

// The cores that this process may use, its cgroup's quota considered.
size_t usable_cores();
// How long those cores have been idle, summed. It only grows.
Duration idle_core_time();

}  // namespace ordeal
