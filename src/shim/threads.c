// C11's threads. glibc builds them on its own inner calls, past the ones that the shim replaces.

#include <pthread.h>
#include <threads.h>

#include "shim.h"

static int result_of(int error) { return error == 0 ? thrd_success : error == ETIMEDOUT ? thrd_timedout : thrd_error; }

EXPORTED int thrd_sleep(const struct timespec* length, struct timespec* left) {
  const int error_before = errno;
  const int result = nanosleep(length, left) == 0 ? 0 : errno == EINTR ? -1 : -2;
  errno = error_before;
  return result;
}

// In glibc these types are pthread's under other names.
EXPORTED int mtx_timedlock(mtx_t* mutex, const struct timespec* time) {
  return result_of(pthread_mutex_timedlock((pthread_mutex_t*)mutex, time));
}

EXPORTED int cnd_timedwait(cnd_t* condition, mtx_t* mutex, const struct timespec* time) {
  return result_of(pthread_cond_timedwait((pthread_cond_t*)condition, (pthread_mutex_t*)mutex, time));
}
