// The service's clocks run at the real rate, plus what has been skipped. So a loop that spins on one still ends.

#include <sys/time.h>

#include "shim.h"

static bool is_time_of_day(clockid_t clock) {
  return clock == CLOCK_REALTIME || clock == CLOCK_REALTIME_COARSE || clock == CLOCK_TAI;
}

bool is_virtual(clockid_t clock) {
  return page()->keeps_time && (is_time_of_day(clock) || clock == CLOCK_MONOTONIC || clock == CLOCK_MONOTONIC_RAW ||
                                clock == CLOCK_MONOTONIC_COARSE || clock == CLOCK_BOOTTIME);
}

// Capped, so that sums of these cannot overflow. Programs say "for ever" with the largest time that there is.
int64_t nanoseconds_of(const struct timespec* time) {
  const int64_t most_seconds = 8 * second;
  return time->tv_sec < 0 ? 0 : time->tv_sec < most_seconds ? time->tv_sec * second + time->tv_nsec : ORDEAL_NEVER;
}

struct timespec timespec_of(int64_t nanoseconds) {
  return nanoseconds > 0 ? (struct timespec){nanoseconds / second, nanoseconds % second} : (struct timespec){0, 0};
}

EXPORTED int clock_gettime(clockid_t clock, struct timespec* time) {
  const int result = REAL(clock_gettime)(clock, time);
  if (result != 0 || !is_virtual(clock)) return result;
  const int64_t shift = is_time_of_day(clock) ? ORDEAL_LOAD(page()->wall_shift) : 0;
  *time = timespec_of(nanoseconds_of(time) + ORDEAL_LOAD(page()->skipped) + shift);
  return 0;
}

static int64_t now_on(clockid_t clock) {
  struct timespec time = {0, 0};
  clock_gettime(clock, &time);
  return nanoseconds_of(&time);
}

int64_t monotonic_now(void) { return now_on(CLOCK_MONOTONIC); }

int64_t deadline_after(const struct timespec* time) {
  const int64_t length = time != NULL ? nanoseconds_of(time) : ORDEAL_NEVER;
  return length == ORDEAL_NEVER ? length : monotonic_now() + length;
}

int64_t deadline_at(clockid_t clock, const struct timespec* time) {
  const int64_t moment = time != NULL ? nanoseconds_of(time) : ORDEAL_NEVER;
  if (moment == ORDEAL_NEVER || clock == CLOCK_MONOTONIC) return moment;
  const int64_t length = moment - now_on(clock);
  return monotonic_now() + length;
}

EXPORTED int gettimeofday(struct timeval* time, void* zone) {
  // Declared never to be null, though the kernel allows it.
  struct timeval* volatile wanted = time;
  if (zone != NULL) *(struct timezone*)zone = (struct timezone){0, 0};
  const int64_t now = now_on(CLOCK_REALTIME);
  if (wanted != NULL) *wanted = (struct timeval){now / second, now % second / microsecond};
  return 0;
}

EXPORTED time_t time(time_t* copy) {
  const time_t now = now_on(CLOCK_REALTIME) / second;
  if (copy != NULL) *copy = now;
  return now;
}

EXPORTED int timespec_get(struct timespec* time, int base) {
  return base == TIME_UTC && clock_gettime(CLOCK_REALTIME, time) == 0 ? base : REAL(timespec_get)(time, base);
}
