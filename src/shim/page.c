#include <fcntl.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#include "shim.h"

static struct ordeal_page* map_page(void) {
  static struct ordeal_page inert;
  const int error = errno;
  const char* path = getenv(ORDEAL_PAGE_VARIABLE);
  const int file = path != NULL ? open(path, O_RDWR | O_CLOEXEC) : -1;
  void* mapped = file >= 0 ? mmap(NULL, sizeof inert, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0) : MAP_FAILED;
  if (file >= 0) close(file);
  errno = error;
  return mapped != MAP_FAILED ? mapped : &inert;
}

// Other libraries ask the time before this one's constructors have run.
struct ordeal_page* page(void) {
  static struct ordeal_page* mapped;
  if (mapped == NULL) mapped = map_page();
  return mapped;
}

struct ordeal_alarm* take_alarm(int64_t owner) {
  struct ordeal_page* shared = page();
  for (int64_t at = 0;; ++at) {
    int64_t used = at;
    __atomic_compare_exchange_n(&shared->alarms_used, &used, at + 1, false, __ATOMIC_SEQ_CST, __ATOMIC_SEQ_CST);
    if (at == ORDEAL_MOST_ALARMS) return NULL;
    int64_t nobody = 0;
    if (__atomic_compare_exchange_n(&shared->alarms[at].owner, &nobody, owner, false, __ATOMIC_SEQ_CST,
                                    __ATOMIC_SEQ_CST)) {
      return &shared->alarms[at];
    }
  }
}

void release_alarm(struct ordeal_alarm* alarm) {
  if (alarm != NULL) ORDEAL_STORE(alarm->owner, 0);
}
