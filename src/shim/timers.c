// Timers that the kernel runs: timerfd, setitimer and timer_create. After a jump each is set again, that much sooner.

#include <pthread.h>
#include <sys/time.h>
#include <sys/timerfd.h>
#include <unistd.h>

#include "shim.h"

enum timer_kind { descriptor_timer, interval_timer, posix_timer };

struct timer {
  enum timer_kind kind;
  intptr_t id;
  clockid_t clock;
  int64_t skipped;             // when it was last set
  struct ordeal_alarm* alarm;  // null unless it is running
};

enum { most_timers = 256 };
static struct timer timers[most_timers];
static int timer_count;
static bool is_locked;

// The wake signal's handler takes this lock too, so it is held with every signal blocked.
static sigset_t lock_timers(void) {
  sigset_t all;
  sigset_t earlier;
  sigfillset(&all);
  pthread_sigmask(SIG_BLOCK, &all, &earlier);
  while (__atomic_test_and_set(&is_locked, __ATOMIC_ACQUIRE)) sched_yield();
  return earlier;
}

static void unlock_timers(const sigset_t* earlier) {
  __atomic_clear(&is_locked, __ATOMIC_RELEASE);
  pthread_sigmask(SIG_SETMASK, earlier, NULL);
}

// NOLINTBEGIN(performance-no-int-to-ptr)
// All zeros if it is not running, or is gone.
static struct itimerspec read_timer(const struct timer* timer) {
  struct itimerspec setting = {{0, 0}, {0, 0}};
  struct itimerval coarse;
  if (timer->kind == descriptor_timer) timerfd_gettime((int)timer->id, &setting);
  if (timer->kind == posix_timer) timer_gettime((timer_t)timer->id, &setting);
  if (timer->kind == interval_timer && getitimer(ITIMER_REAL, &coarse) == 0) {
    TIMEVAL_TO_TIMESPEC(&coarse.it_value, &setting.it_value);
    TIMEVAL_TO_TIMESPEC(&coarse.it_interval, &setting.it_interval);
  }
  return setting;
}

static int write_timer(const struct timer* timer, const struct itimerspec* setting, struct itimerspec* earlier) {
  if (timer->kind == descriptor_timer) return REAL(timerfd_settime)((int)timer->id, 0, setting, earlier);
  if (timer->kind == posix_timer) return REAL(timer_settime)((timer_t)timer->id, 0, setting, earlier);
  struct itimerval coarse;
  TIMESPEC_TO_TIMEVAL(&coarse.it_value, &setting->it_value);
  TIMESPEC_TO_TIMEVAL(&coarse.it_interval, &setting->it_interval);
  if (earlier != NULL) *earlier = read_timer(timer);
  return REAL(setitimer)(ITIMER_REAL, &coarse, NULL);
}
// NOLINTEND(performance-no-int-to-ptr)

static void publish_timer(struct timer* timer, int64_t left) {
  timer->skipped = ORDEAL_LOAD(page()->skipped);
  if (left == 0 || left == ORDEAL_NEVER) {
    release_alarm(timer->alarm);
    timer->alarm = NULL;
    return;
  }
  if (timer->alarm == NULL) timer->alarm = take_alarm(-getpid());
  if (timer->alarm != NULL) ORDEAL_STORE(timer->alarm->deadline, monotonic_now() + left);
}

// Zero would stop a timer.
static int64_t at_least_a_moment(int64_t left) { return left > microsecond ? left : microsecond; }

bool correct_timers(void) {
  if (ORDEAL_LOAD(timer_count) == 0) return false;
  bool signals = false;
  const sigset_t mask = lock_timers();
  for (struct timer* timer = timers; timer < timers + timer_count; ++timer) {
    if (timer->alarm == NULL) continue;
    struct itimerspec setting = read_timer(timer);
    int64_t left = nanoseconds_of(&setting.it_value);
    const int64_t jump = ORDEAL_LOAD(page()->skipped) - timer->skipped;
    if (left > 0 && jump > 0) {
      left = at_least_a_moment(left - jump);
      setting.it_value = timespec_of(left);
      write_timer(timer, &setting, NULL);
      signals = signals || (left == microsecond && timer->kind != descriptor_timer);
    }
    publish_timer(timer, left);
  }
  unlock_timers(&mask);
  return signals;
}

// Null if there are too many. The lock is held.
static struct timer* find_timer(enum timer_kind kind, intptr_t id) {
  for (struct timer* timer = timers; timer < timers + timer_count; ++timer) {
    if (timer->kind == kind && timer->id == id) return timer;
  }
  if (timer_count == most_timers) {
    ORDEAL_STORE(page()->alarms_used, ORDEAL_MOST_ALARMS + 1);
    return NULL;
  }
  timers[timer_count] = (struct timer){.kind = kind, .id = id, .clock = CLOCK_MONOTONIC};
  return &timers[timer_count++];
}

static void note_clock(enum timer_kind kind, intptr_t id, clockid_t clock) {
  const sigset_t mask = lock_timers();
  struct timer* timer = find_timer(kind, id);
  if (timer != NULL) timer->clock = clock;
  unlock_timers(&mask);
}

static int set_timer(enum timer_kind kind, intptr_t id, bool is_absolute, struct itimerspec setting,
                     struct itimerspec* earlier) {
  accept_wake_signal();
  const sigset_t mask = lock_timers();
  struct timer* known = find_timer(kind, id);
  const struct timer timer = known != NULL ? *known : (struct timer){.kind = kind, .id = id, .clock = CLOCK_MONOTONIC};
  if (is_absolute && nanoseconds_of(&setting.it_value) != 0)
    setting.it_value = timespec_of(at_least_a_moment(deadline_at(timer.clock, &setting.it_value) - monotonic_now()));
  const int result = write_timer(&timer, &setting, earlier);
  if (result == 0 && known != NULL && is_virtual(timer.clock)) publish_timer(known, nanoseconds_of(&setting.it_value));
  unlock_timers(&mask);
  return result;
}

EXPORTED int timerfd_create(clockid_t clock, int flags) {
  const int descriptor = REAL(timerfd_create)(clock, flags);
  if (descriptor >= 0) note_clock(descriptor_timer, descriptor, clock);
  return descriptor;
}

EXPORTED int timerfd_settime(int descriptor, int flags, const struct itimerspec* setting, struct itimerspec* earlier) {
  return set_timer(descriptor_timer, descriptor, (flags & TFD_TIMER_ABSTIME) != 0, *setting, earlier);
}

EXPORTED int timer_create(clockid_t clock, struct sigevent* event, timer_t* id) {
  const int result = REAL(timer_create)(clock, event, id);
  if (result == 0) note_clock(posix_timer, (intptr_t)*id, clock);
  return result;
}

EXPORTED int timer_settime(timer_t id, int flags, const struct itimerspec* setting, struct itimerspec* earlier) {
  return set_timer(posix_timer, (intptr_t)id, (flags & TIMER_ABSTIME) != 0, *setting, earlier);
}

EXPORTED int setitimer(__itimer_which_t which, const struct itimerval* coarse, struct itimerval* earlier) {
  if (which != ITIMER_REAL || coarse == NULL) return REAL(setitimer)(which, coarse, earlier);
  struct itimerspec setting;
  TIMEVAL_TO_TIMESPEC(&coarse->it_value, &setting.it_value);
  TIMEVAL_TO_TIMESPEC(&coarse->it_interval, &setting.it_interval);
  if (earlier != NULL) getitimer(ITIMER_REAL, earlier);
  return set_timer(interval_timer, 0, false, setting, NULL);
}

EXPORTED unsigned alarm(unsigned seconds) {
  struct itimerval earlier = {{0, 0}, {0, 0}};
  setitimer(ITIMER_REAL, &(struct itimerval){.it_value = {seconds, 0}}, &earlier);
  return (unsigned)earlier.it_value.tv_sec + (earlier.it_value.tv_usec > 0 ? 1 : 0);
}

// A child must not release its parent's alarms.
static void forget_timers(void) {
  for (int at = 0; at < timer_count; ++at) timers[at].alarm = NULL;
  is_locked = false;
}

__attribute__((constructor)) static void watch_forks(void) { pthread_atfork(NULL, NULL, forget_timers); }
