// Waits for nothing but time, or a signal.

#include <poll.h>
#include <unistd.h>

#include "shim.h"

static int sleep_until(int64_t deadline, struct timespec* left) {
  const long result = WAIT_UNTIL(deadline, REAL(ppoll)(NULL, 0, time_left(wait), NULL));
  if (result != 0 && left != NULL) *left = timespec_of(deadline - monotonic_now());
  return (int)result;
}

static bool is_valid(const struct timespec* time) {
  return time != NULL && time->tv_sec >= 0 && time->tv_nsec >= 0 && time->tv_nsec < second;
}

EXPORTED int nanosleep(const struct timespec* length, struct timespec* left) {
  return is_valid(length) ? sleep_until(deadline_after(length), left) : REAL(nanosleep)(length, left);
}

EXPORTED int clock_nanosleep(clockid_t clock, int flags, const struct timespec* time, struct timespec* left) {
  if (!is_virtual(clock) || !is_valid(time)) return REAL(clock_nanosleep)(clock, flags, time, left);
  const int result = (flags & TIMER_ABSTIME) != 0 ? sleep_until(deadline_at(clock, time), NULL) : nanosleep(time, left);
  return result == 0 ? 0 : errno;
}

EXPORTED int usleep(useconds_t length) { return sleep_until(monotonic_now() + length * microsecond, NULL); }

EXPORTED unsigned sleep(unsigned length) {
  struct timespec left = {0, 0};
  sleep_until(monotonic_now() + length * second, &left);
  return (unsigned)left.tv_sec;
}

EXPORTED int pause(void) { return sleep_until(ORDEAL_NEVER, NULL); }

EXPORTED int sigtimedwait(const sigset_t* signals, siginfo_t* details, const struct timespec* timeout) {
  sigset_t storage;
  signals = without_wake_signal(signals, &storage);
  return (int)WAIT_UNTIL(deadline_after(timeout), REAL(sigtimedwait)(signals, details, time_left(wait)));
}
