// Waits for descriptors.

#include <limits.h>
#include <poll.h>
#include <sys/epoll.h>
#include <sys/select.h>

#include "shim.h"

static int64_t deadline_in_milliseconds(int timeout) {
  return timeout < 0 ? ORDEAL_NEVER : monotonic_now() + timeout * millisecond;
}

static int milliseconds_left(const struct wait* wait) {
  if (wait->deadline == ORDEAL_NEVER) return -1;
  const int64_t left = (nanoseconds_of(&wait->left) + millisecond - 1) / millisecond;
  return left < INT_MAX ? (int)left : INT_MAX;
}

EXPORTED int poll(struct pollfd* watched, nfds_t count, int timeout) {
  return (int)WAIT_UNTIL(deadline_in_milliseconds(timeout), REAL(ppoll)(watched, count, time_left(wait), NULL));
}

EXPORTED int ppoll(struct pollfd* watched, nfds_t count, const struct timespec* timeout, const sigset_t* mask) {
  sigset_t storage;
  mask = without_wake_signal(mask, &storage);
  return (int)WAIT_UNTIL(deadline_after(timeout), REAL(ppoll)(watched, count, time_left(wait), mask));
}

// What a program built with _FORTIFY_SOURCE calls instead.
// NOLINTBEGIN(bugprone-reserved-identifier)
EXPORTED int __poll_chk(struct pollfd* watched, nfds_t count, int timeout, size_t room) {
  (void)room;
  return poll(watched, count, timeout);
}

EXPORTED int __ppoll_chk(struct pollfd* watched, nfds_t count, const struct timespec* timeout, const sigset_t* mask,
                         size_t room) {
  (void)room;
  return ppoll(watched, count, timeout, mask);
}
// NOLINTEND(bugprone-reserved-identifier)

// An interrupted call leaves the sets as they were.
EXPORTED int pselect(int count, fd_set* reading, fd_set* writing, fd_set* failing, const struct timespec* timeout,
                     const sigset_t* mask) {
  sigset_t storage;
  mask = without_wake_signal(mask, &storage);
  return (int)WAIT_UNTIL(deadline_after(timeout),
                         REAL(pselect)(count, reading, writing, failing, time_left(wait), mask));
}

EXPORTED int select(int count, fd_set* reading, fd_set* writing, fd_set* failing, struct timeval* timeout) {
  if (timeout == NULL) return pselect(count, reading, writing, failing, NULL, NULL);
  const struct timespec length = {timeout->tv_sec, timeout->tv_usec * microsecond};
  const int64_t deadline = deadline_after(&length);
  const int result = pselect(count, reading, writing, failing, &length, NULL);
  const struct timespec left = timespec_of(deadline - monotonic_now());
  *timeout = (struct timeval){left.tv_sec, left.tv_nsec / microsecond};
  return result;
}

static int epoll_until(int set, struct epoll_event* events, int most, int64_t deadline, const sigset_t* mask) {
  sigset_t storage;
  mask = without_wake_signal(mask, &storage);
  return (int)WAIT_UNTIL(deadline, REAL(epoll_pwait)(set, events, most, milliseconds_left(wait), mask));
}

EXPORTED int epoll_wait(int set, struct epoll_event* events, int most, int timeout) {
  return epoll_until(set, events, most, deadline_in_milliseconds(timeout), NULL);
}

EXPORTED int epoll_pwait(int set, struct epoll_event* events, int most, int timeout, const sigset_t* mask) {
  return epoll_until(set, events, most, deadline_in_milliseconds(timeout), mask);
}

EXPORTED int epoll_pwait2(int set, struct epoll_event* events, int most, const struct timespec* timeout,
                          const sigset_t* mask) {
  return epoll_until(set, events, most, deadline_after(timeout), mask);
}
