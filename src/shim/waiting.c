// A thread publishes its deadline before it sleeps, and ordeal signals it whenever the clock has jumped.

#include <pthread.h>
#include <unistd.h>

#include "shim.h"

// Not on the stack, which a longjmp out of a wait would leave for the handler to write on.
static __thread struct wait current __attribute__((tls_model("initial-exec")));

static void aim_wait(void) {
  if (current.deadline == ORDEAL_NEVER) {
    current.until = timespec_of(ORDEAL_NEVER);
    return;
  }
  current.until = timespec_of(current.deadline - ORDEAL_LOAD(page()->skipped));
  current.left = timespec_of(current.deadline - monotonic_now());
}

// libc repeats an interrupted wait for a lock by itself, and reads `until` again as it does.
static void on_jump(int number) {
  (void)number;
  const int error = errno;
  current.woken = !correct_timers();
  aim_wait();
  if (current.alarm != NULL && current.deadline <= monotonic_now()) ORDEAL_STORE(current.alarm->deadline, ORDEAL_NEVER);
  errno = error;
}

void accept_wake_signal(void) {
  sigset_t wake;
  sigemptyset(&wake);
  sigaddset(&wake, ORDEAL_WAKE_SIGNAL);
  pthread_sigmask(SIG_UNBLOCK, &wake, NULL);
}

const sigset_t* without_wake_signal(const sigset_t* mask, sigset_t* storage) {
  if (mask == NULL) return NULL;
  *storage = *mask;
  sigdelset(storage, ORDEAL_WAKE_SIGNAL);
  return storage;
}

struct wait* begin_wait(int64_t deadline) {
  current.woken = false;
  current.deadline = deadline;
  aim_wait();
  if (deadline == ORDEAL_NEVER || !page()->keeps_time || (current.left.tv_sec == 0 && current.left.tv_nsec == 0))
    return &current;
  accept_wake_signal();
  if (current.alarm == NULL) current.alarm = take_alarm(gettid());
  if (current.alarm != NULL) ORDEAL_STORE(current.alarm->deadline, deadline);
  return &current;
}

bool end_wait(bool interrupted) {
  struct ordeal_alarm* alarm = current.alarm;
  current.alarm = NULL;
  release_alarm(alarm);
  return interrupted && current.woken;
}

// Runtimes and daemons reset every signal as they start. A handler of the service's own does replace this one,
// and its waits then take real time.
static bool would_drop_wake_signal(int number, sighandler_t handler) {
  return number == ORDEAL_WAKE_SIGNAL && page()->keeps_time && (handler == SIG_DFL || handler == SIG_IGN);
}

EXPORTED int sigaction(int number, const struct sigaction* action, struct sigaction* earlier) {
  const bool drops = action != NULL && would_drop_wake_signal(number, action->sa_handler);
  return REAL(sigaction)(number, drops ? NULL : action, earlier);
}

EXPORTED sighandler_t signal(int number, sighandler_t handler) {
  return would_drop_wake_signal(number, handler) ? SIG_DFL : REAL(signal)(number, handler);
}

__attribute__((constructor)) static void listen_for_jumps(void) {
  const struct sigaction action = {.sa_handler = on_jump, .sa_flags = SA_RESTART | SA_ONSTACK};
  // Looks up what the handler calls, which it could not safely do itself.
  monotonic_now();
  if (page()->keeps_time) sigaction(ORDEAL_WAKE_SIGNAL, &action, NULL);
}
