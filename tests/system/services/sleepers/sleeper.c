// Answers one line with another: `today`, `random`, or the name of a way to wait for an hour.

#define _GNU_SOURCE
#include <arpa/inet.h>
#include <linux/futex.h>
#include <poll.h>
#include <pthread.h>
#include <semaphore.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/epoll.h>
#include <sys/random.h>
#include <sys/syscall.h>
#include <sys/timerfd.h>
#include <sys/wait.h>
#include <unistd.h>

enum { hour = 3600 };

static struct timespec in_an_hour(clockid_t clock) {
  struct timespec time;
  clock_gettime(clock, &time);
  time.tv_sec += hour;
  return time;
}

static void ignore(int number) { (void)number; }

static void wait_an_hour(const char* how, int caller) {
  const struct timespec wall = in_an_hour(CLOCK_REALTIME);
  const struct timespec steady = in_an_hour(CLOCK_MONOTONIC);
  long word = 0;
  if (strcmp(how, "sleep") == 0) sleep(hour);
  if (strcmp(how, "absolute") == 0) clock_nanosleep(CLOCK_REALTIME, TIMER_ABSTIME, &wall, NULL);
  if (strcmp(how, "poll") == 0) poll(NULL, 0, hour * 1000);
  if (strcmp(how, "select") == 0) select(0, NULL, NULL, NULL, &(struct timeval){hour, 0});
  if (strcmp(how, "epoll") == 0) epoll_wait(epoll_create1(0), &(struct epoll_event){0}, 1, hour * 1000);
  if (strcmp(how, "futex") == 0) syscall(SYS_futex, &word, FUTEX_WAIT_PRIVATE, 0, &(struct timespec){hour, 0});
  if (strcmp(how, "condition") == 0) {
    pthread_cond_t condition = PTHREAD_COND_INITIALIZER;
    pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
    pthread_mutex_lock(&mutex);
    pthread_cond_timedwait(&condition, &mutex, &wall);
  }
  if (strcmp(how, "semaphore") == 0) {
    sem_t semaphore;
    sem_init(&semaphore, 0, 0);
    sem_timedwait(&semaphore, &wall);
  }
  if (strcmp(how, "timerfd") == 0) {
    const int timer = timerfd_create(CLOCK_MONOTONIC, 0);
    timerfd_settime(timer, TFD_TIMER_ABSTIME, &(struct itimerspec){.it_value = steady}, NULL);
    if (read(timer, &word, sizeof word) < 0) abort();
  }
  if (strcmp(how, "alarm") == 0) {
    signal(SIGALRM, ignore);
    alarm(hour);
    pause();
  }
  if (strcmp(how, "receive") == 0) {
    setsockopt(caller, SOL_SOCKET, SO_RCVTIMEO, &(struct timeval){hour, 0}, sizeof(struct timeval));
    recv(caller, &word, 1, 0);
    setsockopt(caller, SOL_SOCKET, SO_RCVTIMEO, &(struct timeval){0, 0}, sizeof(struct timeval));
  }
  if (strcmp(how, "child") == 0 && system("sleep 3600") != 0) abort();
}

static void answer(const char* line, int caller) {
  const time_t before = time(NULL);
  if (strcmp(line, "today") == 0) {
    char day[32];
    strftime(day, sizeof day, "%F", gmtime(&before));
    dprintf(caller, "%s\n", day);
  } else if (strcmp(line, "random") == 0) {
    unsigned long drawn[2];
    if (getrandom(&drawn[0], sizeof drawn[0], 0) < 0) abort();
    if (fread(&drawn[1], sizeof drawn[1], 1, fopen("/dev/urandom", "r")) != 1) abort();
    dprintf(caller, "%lx %lx\n", drawn[0], drawn[1]);
  } else {
    wait_an_hour(line, caller);
    dprintf(caller, "%ld h\n", (time(NULL) - before + 1) / hour);
  }
}

int main(void) {
  const int listener = socket(AF_INET, SOCK_STREAM, 0);
  const struct sockaddr_in address = {AF_INET, htons((uint16_t)atoi(getenv("PORT"))), {htonl(INADDR_LOOPBACK)}};
  setsockopt(listener, SOL_SOCKET, SO_REUSEADDR, &(int){1}, sizeof(int));
  if (bind(listener, (const struct sockaddr*)&address, sizeof address) != 0 || listen(listener, 8) != 0) return 1;
  for (;;) {
    const int caller = accept(listener, NULL, NULL);
    if (fork() != 0) {
      close(caller);
      continue;
    }
    FILE* lines = fdopen(caller, "r");
    for (char line[64]; fscanf(lines, "%63s", line) == 1;) answer(line, caller);
    return 0;
  }
}
