// The floors that tests/bench/speed holds ordeal against. Each prints how many rounds it made in a second.
//
//   speed_loops lockstep ROUNDS PORT PORT < COMMANDS   one command to both Redis servers, then both replies
//   speed_loops starts ROUNDS PROGRAM PROGRAM          start both order services, ping them, kill them

#define _GNU_SOURCE
#include <arpa/inet.h>
#include <err.h>
#include <netinet/tcp.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

static double seconds_now(void) {
  struct timespec time;
  clock_gettime(CLOCK_MONOTONIC, &time);
  return (double)time.tv_sec + (double)time.tv_nsec / 1e9;
}

static struct sockaddr_in loopback(int port) {
  return (struct sockaddr_in){AF_INET, htons((uint16_t)port), {htonl(INADDR_LOOPBACK)}, {0}};
}

static int connect_to(int port) {
  const struct sockaddr_in address = loopback(port);
  for (const double deadline = seconds_now() + 30; seconds_now() < deadline; usleep(50)) {
    const int stream = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
    setsockopt(stream, IPPROTO_TCP, TCP_NODELAY, &(int){1}, sizeof(int));
    setsockopt(stream, SOL_SOCKET, SO_LINGER, &(struct linger){1, 0}, sizeof(struct linger));
    if (connect(stream, (const struct sockaddr*)&address, sizeof address) == 0) return stream;
    close(stream);
  }
  errx(1, "nothing listens on port %d", port);
}

static int free_port(void) {
  struct sockaddr_in address = loopback(0);
  socklen_t size = sizeof address;
  const int probe = socket(AF_INET, SOCK_STREAM, 0);
  if (bind(probe, (struct sockaddr*)&address, size) != 0) err(1, "bind");
  getsockname(probe, (struct sockaddr*)&address, &size);
  close(probe);
  return ntohs(address.sin_port);
}

// Every reply here is short enough to come in one piece.
static void ask_both(const int* streams, const char* request) {
  char reply[16384];
  for (int side = 0; side < 2; ++side) {
    if (write(streams[side], request, strlen(request)) < 0) err(1, "write");
  }
  for (int side = 0; side < 2; ++side) {
    if (read(streams[side], reply, sizeof reply) <= 0) err(1, "read");
  }
}

// The commands are in RESP, each ended by a NUL, and are sent round and round.
static void lockstep(int rounds, char** ports) {
  static char commands[1 << 20];
  const size_t size = fread(commands, 1, sizeof commands - 1, stdin);
  const int streams[2] = {connect_to(atoi(ports[0])), connect_to(atoi(ports[1]))};
  for (size_t at = 0; rounds > 0; --rounds, at = (at + strlen(commands + at) + 1) % size)
    ask_both(streams, commands + at);
}

static void start_ping_and_kill(char** programs) {
  pid_t processes[2];
  int ports[2] = {free_port(), 0};
  do ports[1] = free_port();
  while (ports[1] == ports[0]);
  for (int side = 0; side < 2; ++side) {
    char port[16];
    snprintf(port, sizeof port, "%d", ports[side]);
    setenv("PORT", port, 1);
    if (posix_spawn(&processes[side], programs[side], NULL, NULL, (char*[]){programs[side], NULL}, environ) != 0)
      errx(1, "cannot start %s", programs[side]);
  }
  const int streams[2] = {connect_to(ports[0]), connect_to(ports[1])};
  ask_both(streams, "GET /health HTTP/1.1\r\nHost: localhost\r\n\r\n");
  for (int side = 0; side < 2; ++side) {
    close(streams[side]);
    kill(processes[side], SIGKILL);
  }
  for (int side = 0; side < 2; ++side) waitpid(processes[side], NULL, 0);
}

int main(int count, char** words) {
  if (count != 5) errx(2, "see the top of speed_loops.c");
  const int rounds = atoi(words[2]);
  const double began = seconds_now();
  if (strcmp(words[1], "lockstep") == 0) {
    lockstep(rounds, words + 3);
  } else {
    for (int round = 0; round < rounds; ++round) start_ping_and_kill(words + 3);
  }
  printf("%f\n", rounds / (seconds_now() - began));
}
