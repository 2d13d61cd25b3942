#pragma once

// The library that is preloaded into a service. It never allocates, since an allocator may be what calls it.

#include <dlfcn.h>
#include <errno.h>
#include <stdbool.h>
#include <stddef.h>
#include <time.h>

#include "page.h"

#define EXPORTED __attribute__((visibility("default")))

// The function that the service would have called without the shim.
#define REAL(name)                                      \
  ({                                                    \
    static void* found;                                 \
    if (found == NULL) found = dlsym(RTLD_NEXT, #name); \
    (__typeof__(&(name)))found;                         \
  })

static const int64_t microsecond = 1000;
static const int64_t millisecond = 1000000;
static const int64_t second = 1000000000;

// page.c
// A page of zeros, which changes nothing, if ordeal's cannot be reached.
struct ordeal_page* page(void);
// Null if there is none left.
struct ordeal_alarm* take_alarm(int64_t owner);
void release_alarm(struct ordeal_alarm* alarm);

// clocks.c
bool is_virtual(clockid_t clock);
int64_t monotonic_now(void);
int64_t nanoseconds_of(const struct timespec* time);
struct timespec timespec_of(int64_t nanoseconds);
// Both give a moment on the service's monotonic clock. A null time is never.
int64_t deadline_after(const struct timespec* time);
int64_t deadline_at(clockid_t clock, const struct timespec* time);

// waiting.c
// What one thread waits for. A jump of the clock interrupts the call that it is in, and corrects `until`.
struct wait {
  int64_t deadline;
  struct timespec until;  // on the kernel's monotonic clock
  struct timespec left;
  struct ordeal_alarm* alarm;
  volatile sig_atomic_t woken;
};
struct wait* begin_wait(int64_t deadline);
// Whether only a jump ended the call, so that it must be made again. It keeps errno.
bool end_wait(bool interrupted);
void accept_wake_signal(void);
const sigset_t* without_wake_signal(const sigset_t* mask, sigset_t* storage);

// Makes a call, which reads its timeout from `wait`, until something other than a jump ends it.
#define WAIT_UNTIL(moment, call)                         \
  ({                                                     \
    const int64_t wanted = (moment);                     \
    long outcome = 0;                                    \
    do {                                                 \
      struct wait* const wait = begin_wait(wanted);      \
      outcome = (call);                                  \
    } while (end_wait(outcome == -1 && errno == EINTR)); \
    outcome;                                             \
  })

static inline struct timespec* time_left(struct wait* wait) {
  return wait->deadline == ORDEAL_NEVER ? NULL : &wait->left;
}

// timers.c
// Brings the kernel's timers forward after a jump. True if one is now about to send its signal.
bool correct_timers(void);

// sockets.c
// Sits out a socket's SO_RCVTIMEO. False, with errno set, if nothing came.
bool wait_to_receive(int descriptor, int flags);

// file_times.c
struct statx;
void correct_file_times(struct statx* status);

// entropy.c
void fill_with_entropy(void* buffer, size_t size);
// Replaces what was read, if it came from the kernel's random device.
void replace_entropy(int descriptor, void* buffer, size_t size);
