#pragma once

#include "io/family.hpp"
#include "io/process.hpp"

struct ordeal_page;

namespace ordeal {

// ordeal's end of the library that is preloaded into one service: its clock and its entropy. See src/shim.
class Shim {
 public:
  Shim();
  Shim(const Shim&) = delete;
  Shim& operator=(const Shim&) = delete;
  ~Shim();

  void preload_into(Command& command, bool keeps_time, bool is_seeded);
  // Why it does not get through to all of these processes; empty if it does.
  std::string obstacle_in(const Family& family);

  WallTime time_of_day() const;
  void set_time_of_day(WallTime time);
  // How long until the first of the family's timers is due. Negative if that is overdue.
  Duration until_next_alarm(const Family& family);
  void skip(Duration by, const Family& family);
  // For before a jump: waits until the kernel stamps files with another time than those that were just written.
  static void wait_for_new_stamp();
  // Once every process has gone.
  void forget_processes();

  // The same number gives the same bytes.
  void restart_entropy(uint64_t state);

 private:
  void begin_era();

  Descriptor file_;
  ordeal_page* page_;
  std::map<pid_t, std::string> reached_;  // each with its program, since it may go on to run another
};

}  // namespace ordeal
