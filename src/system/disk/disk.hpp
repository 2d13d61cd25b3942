#pragma once

#include <list>
#include <mutex>
#include <set>

#include "disk/page_cache.hpp"
#include "disk/supervisor.hpp"
#include "faults/levers.hpp"

namespace ordeal {

// The disk under one service's data folder, as the programs that run under its trap find it.
class Disk {
 public:
  // `owner` is for messages. Throws MachineryError where the kernel forbids it.
  Disk(const fs::path& folder, std::string owner);

  CallTrap trap() const { return supervisor_.trap(); }
  std::optional<uint64_t> calls_answered() { return supervisor_.calls_answered(); }

  // `fault` tells troubles apart. `felt` is set by a `review` after a call has failed.
  void start_trouble(const void* fault, DiskTrouble trouble, Aim aim, std::shared_ptr<bool> felt);
  void end_trouble(const void* fault);

  // Kills the caller of the `at`-th write, sync or rename from now, before it runs. Nothing changes on disk after it.
  void set_crash_point(std::string match, size_t at);
  // For once the service is dead. The call that it was killed at, in words; empty if it never got there.
  std::string lift_crash_point();

  // For once the service is dead. `aim` counts files. Gives the names of those that it hit.
  std::vector<std::string> lose_power(Aim aim);
  void note_own_edit(const fs::path& file);

  // For after each event. Throws MachineryError if a write may have slipped past a fault that is in force.
  void review();

 private:
  struct Trouble {
    const void* fault;
    DiskTrouble what;
    Aim aim;
    std::shared_ptr<bool> felt;
    bool has_hit = false;
  };

  int judge(const seccomp_notif& stopped);
  bool reaches_crash_point(const FileCall& call);
  int error_for(const FileCall& call);
  void refuse_if(const std::string& problem) const;

  const std::string folder_;
  const std::string owner_;

  std::mutex mutex_;  // the supervisor's thread shares all that follows
  std::list<Trouble> troubles_;
  std::string crash_match_;
  size_t calls_to_crash_ = 0;
  std::string crashed_at_;
  PageCache cache_;
  bool any_mapped_ = false;
  std::set<std::string> mapped_for_writing_;
  std::string blindness_;      // why some call could not be understood
  std::string cache_problem_;  // why a power loss cannot be played

  Supervisor supervisor_;  // last, so that it stops first
};

}  // namespace ordeal
