// Waits for other threads.

#include <linux/futex.h>
#include <pthread.h>
#include <semaphore.h>
#include <stdarg.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "shim.h"

// Defines pthread's or the semaphores' two timed forms of one wait.
// NOLINTBEGIN(bugprone-macro-parentheses)
#define TIMED_LOCK(timed, clocked, Lock)                                                                  \
  EXPORTED int clocked(Lock* lock, clockid_t clock, const struct timespec* time) {                        \
    return (int)WAIT_UNTIL(deadline_at(clock, time), REAL(clocked)(lock, CLOCK_MONOTONIC, &wait->until)); \
  }                                                                                                       \
  EXPORTED int timed(Lock* lock, const struct timespec* time) { return clocked(lock, CLOCK_REALTIME, time); }
// NOLINTEND(bugprone-macro-parentheses)

TIMED_LOCK(sem_timedwait, sem_clockwait, sem_t)
TIMED_LOCK(pthread_mutex_timedlock, pthread_mutex_clocklock, pthread_mutex_t)
TIMED_LOCK(pthread_rwlock_timedrdlock, pthread_rwlock_clockrdlock, pthread_rwlock_t)
TIMED_LOCK(pthread_rwlock_timedwrlock, pthread_rwlock_clockwrlock, pthread_rwlock_t)

EXPORTED int pthread_cond_clockwait(pthread_cond_t* condition, pthread_mutex_t* mutex, clockid_t clock,
                                    const struct timespec* time) {
  return (int)WAIT_UNTIL(deadline_at(clock, time),
                         REAL(pthread_cond_clockwait)(condition, mutex, CLOCK_MONOTONIC, &wait->until));
}

EXPORTED int pthread_cond_timedwait(pthread_cond_t* condition, pthread_mutex_t* mutex, const struct timespec* time) {
  // No function tells which clock a condition was made with. glibc keeps that in this bit.
  const bool is_monotonic = (__atomic_load_n(&condition->__data.__wrefs, __ATOMIC_RELAXED) & 2U) != 0;
  return pthread_cond_clockwait(condition, mutex, is_monotonic ? CLOCK_MONOTONIC : CLOCK_REALTIME, time);
}

static long wait_on_futex(const long* words, const struct timespec* time) {
  const long operation = words[1];
  const bool is_relative = (operation & FUTEX_CMD_MASK) == FUTEX_WAIT;
  const clockid_t clock = (operation & FUTEX_CLOCK_REALTIME) != 0 ? CLOCK_REALTIME : CLOCK_MONOTONIC;
  return WAIT_UNTIL(is_relative ? deadline_after(time) : deadline_at(clock, time),
                    REAL(syscall)(SYS_futex, words[0], FUTEX_WAIT_BITSET | (operation & FUTEX_PRIVATE_FLAG), words[2],
                                  &wait->until, NULL, is_relative ? (long)FUTEX_BITSET_MATCH_ANY : words[5]));
}

// Rust's and C++'s libraries reach futexes and entropy this way, and Node the times of files.
// NOLINTBEGIN(performance-no-int-to-ptr)
EXPORTED long syscall(long number, ...) {
  long words[6];
  va_list given;
  va_start(given, number);
  for (int at = 0; at < 6; ++at) words[at] = va_arg(given, long);
  va_end(given);

  const int command = (int)words[1] & FUTEX_CMD_MASK;
  if (number == SYS_futex && words[3] != 0 && (command == FUTEX_WAIT || command == FUTEX_WAIT_BITSET))
    return wait_on_futex(words, (const struct timespec*)words[3]);
  if (number == SYS_clock_gettime) return clock_gettime((clockid_t)words[0], (struct timespec*)words[1]);
  const long result = REAL(syscall)(number, words[0], words[1], words[2], words[3], words[4], words[5]);
  if (number == SYS_getrandom && result > 0) fill_with_entropy((void*)words[0], (size_t)result);
  if (number == SYS_statx && result == 0) correct_file_times((struct statx*)words[4]);
  return result;
}
// NOLINTEND(performance-no-int-to-ptr)
