#pragma once

#include <sys/types.h>

#include <map>
#include <vector>

#include "core/duration.hpp"

namespace ordeal {

// A look at every thread of every process under a keeper.
class Family {
 public:
  Family() = default;
  // With `only_if_asleep`, the look ends at the first thread that is not.
  Family(pid_t keeper, bool only_if_asleep);

  // The threads are read one by one, so one may wake another behind the reader's back. That shows in CPU time, and
  // so this is true only if all were asleep, and none has run since.
  bool has_slept_since() const;
  const std::map<pid_t, Duration>& processes() const { return cpu_times_; }
  // 0 for a stranger.
  pid_t process_of(pid_t thread) const;

 private:
  void visit(pid_t process, std::vector<pid_t>& children, bool only_if_asleep);

  std::map<pid_t, Duration> cpu_times_;
  std::map<pid_t, pid_t> threads_;
  bool was_asleep_ = true;
};

}  // namespace ordeal
