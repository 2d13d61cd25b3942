#pragma once

// The memory that ordeal shares with the shim in every process of one service. Times are in nanoseconds.

#include <signal.h>
#include <stdint.h>

// Holds the path of the page.
#define ORDEAL_PAGE_VARIABLE "ORDEAL_SHIM"
// Says that the clock has jumped. It is ignored by default, so a stray one harms nobody.
#define ORDEAL_WAKE_SIGNAL SIGURG
#define ORDEAL_NEVER INT64_MAX
#define ORDEAL_MOST_ALARMS 2048
#define ORDEAL_MOST_ERAS 65536
#define ORDEAL_MOST_GIVEN_TIMES 1024

// A moment that something in the service waits for.
struct ordeal_alarm {
  int64_t owner;     // a thread; minus a process, for a kernel timer; 0 if this entry is free
  int64_t deadline;  // on the service's monotonic clock
};

// From one jump of the clock to the next.
struct ordeal_era {
  int64_t since;   // the real time of day, as the kernel stamps it on files
  int64_t offset;  // of the service's time of day from that
};

struct ordeal_page {
  int64_t skipped;     // added to every clock; it only grows
  int64_t wall_shift;  // added to the time of day as well
  int64_t keeps_time;
  int64_t is_seeded;
  uint64_t entropy;     // the state of the random stream
  int64_t alarms_used;  // none past this many has ever been taken; more than there are, if they ran out
  struct ordeal_alarm alarms[ORDEAL_MOST_ALARMS];
  uint64_t given_times_used;  // the latest times that the service has given to files itself
  int64_t given_times[ORDEAL_MOST_GIVEN_TIMES];
  uint64_t eras_used;
  struct ordeal_era eras[ORDEAL_MOST_ERAS];
};

// NOLINTBEGIN(bugprone-macro-parentheses)
#define ORDEAL_LOAD(field) __atomic_load_n(&(field), __ATOMIC_SEQ_CST)
#define ORDEAL_STORE(field, value) __atomic_store_n(&(field), value, __ATOMIC_SEQ_CST)
// NOLINTEND(bugprone-macro-parentheses)
