// The kernel stamps files with the real time. A service is shown what its own clock said at that moment, or a file that
// it has just written would lie years away, and would never grow old.

#include <sys/stat.h>
#include <sys/time.h>
#include <utime.h>

#include "shim.h"

// A time that the service gives a file is on its clock already.
static void remember_given(int64_t time) {
  struct ordeal_page* shared = page();
  if (!shared->keeps_time) return;
  const uint64_t count = __atomic_fetch_add(&shared->given_times_used, 1, __ATOMIC_SEQ_CST);
  ORDEAL_STORE(shared->given_times[count % ORDEAL_MOST_GIVEN_TIMES], time);
}

static bool was_given(int64_t time) {
  const struct ordeal_page* shared = page();
  const uint64_t count = ORDEAL_LOAD(shared->given_times_used);
  for (uint64_t at = 0; at < count && at < ORDEAL_MOST_GIVEN_TIMES; ++at) {
    if (ORDEAL_LOAD(shared->given_times[at]) == time) return true;
  }
  return false;
}

static void correct_time(struct timespec* stamp) {
  const struct ordeal_page* shared = page();
  const int64_t time = nanoseconds_of(stamp);
  if (!shared->keeps_time || time == ORDEAL_NEVER) return;
  uint64_t later = ORDEAL_LOAD(shared->eras_used);
  uint64_t first = 0;
  while (first < later && later <= ORDEAL_MOST_ERAS) {
    const uint64_t middle = (first + later) / 2;
    if (shared->eras[middle].since <= time) {
      first = middle + 1;
    } else {
      later = middle;
    }
  }
  if (first > 0 && !was_given(time)) *stamp = timespec_of(time + ORDEAL_LOAD(shared->eras[first - 1].offset));
}

// NOLINTBEGIN(bugprone-macro-parentheses, bugprone-reserved-identifier, readability-identifier-naming)
#define CORRECTED(call)               \
  ({                                  \
    const int result = (call);        \
    if (result == 0) {                \
      correct_time(&status->st_atim); \
      correct_time(&status->st_mtim); \
      correct_time(&status->st_ctim); \
    }                                 \
    result;                           \
  })

// Programs that were built for a glibc before 2.33 call the forms that take a version.
#define STAT_CALLS(size)                                                                                               \
  EXPORTED int stat##size(const char* path, struct stat##size* status) {                                               \
    return CORRECTED(REAL(stat##size)(path, status));                                                                  \
  }                                                                                                                    \
  EXPORTED int lstat##size(const char* path, struct stat##size* status) {                                              \
    return CORRECTED(REAL(lstat##size)(path, status));                                                                 \
  }                                                                                                                    \
  EXPORTED int fstat##size(int file, struct stat##size* status) { return CORRECTED(REAL(fstat##size)(file, status)); } \
  EXPORTED int fstatat##size(int folder, const char* path, struct stat##size* status, int flags) {                     \
    return CORRECTED(REAL(fstatat##size)(folder, path, status, flags));                                                \
  }                                                                                                                    \
  EXPORTED int __xstat##size(int version, const char* path, struct stat##size* status) {                               \
    return (void)version, stat##size(path, status);                                                                    \
  }                                                                                                                    \
  EXPORTED int __lxstat##size(int version, const char* path, struct stat##size* status) {                              \
    return (void)version, lstat##size(path, status);                                                                   \
  }                                                                                                                    \
  EXPORTED int __fxstat##size(int version, int file, struct stat##size* status) {                                      \
    return (void)version, fstat##size(file, status);                                                                   \
  }                                                                                                                    \
  EXPORTED int __fxstatat##size(int version, int folder, const char* path, struct stat##size* status, int flags) {     \
    return (void)version, fstatat##size(folder, path, status, flags);                                                  \
  }

STAT_CALLS()
STAT_CALLS(64)
// NOLINTEND(bugprone-macro-parentheses, bugprone-reserved-identifier, readability-identifier-naming)

void correct_file_times(struct statx* status) {
  struct statx_timestamp* stamps[] = {&status->stx_atime, &status->stx_btime, &status->stx_ctime, &status->stx_mtime};
  for (size_t at = 0; at < sizeof stamps / sizeof stamps[0]; ++at) {
    struct timespec time = {stamps[at]->tv_sec, stamps[at]->tv_nsec};
    correct_time(&time);
    stamps[at]->tv_sec = time.tv_sec;
    stamps[at]->tv_nsec = (uint32_t)time.tv_nsec;
  }
}

EXPORTED int statx(int folder, const char* path, int flags, unsigned wanted, struct statx* status) {
  const int result = REAL(statx)(folder, path, flags, wanted, status);
  if (result == 0) correct_file_times(status);
  return result;
}

static const struct timespec* as_given(const struct timespec* times) {
  for (int at = 0; times != NULL && at < 2; ++at) remember_given(nanoseconds_of(&times[at]));
  return times;
}

static const struct timeval* as_given_in_microseconds(const struct timeval* times) {
  for (int at = 0; times != NULL && at < 2; ++at)
    remember_given(nanoseconds_of(&(struct timespec){times[at].tv_sec, times[at].tv_usec * microsecond}));
  return times;
}

EXPORTED int utimensat(int folder, const char* path, const struct timespec times[2], int flags) {
  return REAL(utimensat)(folder, path, as_given(times), flags);
}

EXPORTED int futimens(int file, const struct timespec times[2]) { return REAL(futimens)(file, as_given(times)); }

EXPORTED int utimes(const char* path, const struct timeval times[2]) {
  return REAL(utimes)(path, as_given_in_microseconds(times));
}

EXPORTED int lutimes(const char* path, const struct timeval times[2]) {
  return REAL(lutimes)(path, as_given_in_microseconds(times));
}

EXPORTED int futimes(int file, const struct timeval times[2]) {
  return REAL(futimes)(file, as_given_in_microseconds(times));
}

EXPORTED int utime(const char* path, const struct utimbuf* times) {
  if (times != NULL) as_given((struct timespec[]){{times->actime, 0}, {times->modtime, 0}});
  return REAL(utime)(path, times);
}
