// Reads, which may have a timeout (SO_RCVTIMEO) or be of the random device.

#include <fcntl.h>
#include <poll.h>
#include <sys/socket.h>
#include <unistd.h>

#include "shim.h"

// Spares every read of most programs two more system calls.
static bool has_set_a_timeout;

EXPORTED int setsockopt(int socket, int level, int option, const void* value, socklen_t size) {
  if (level == SOL_SOCKET && option == SO_RCVTIMEO && page()->keeps_time) has_set_a_timeout = true;
  return REAL(setsockopt)(socket, level, option, value, size);
}

bool wait_to_receive(int descriptor, int flags) {
  if (!has_set_a_timeout || (flags & MSG_DONTWAIT) != 0) return true;
  struct timeval timeout = {0, 0};
  socklen_t size = sizeof timeout;
  const int error = errno;
  getsockopt(descriptor, SOL_SOCKET, SO_RCVTIMEO, &timeout, &size);
  errno = error;
  if ((timeout.tv_sec == 0 && timeout.tv_usec == 0) || (fcntl(descriptor, F_GETFL) & O_NONBLOCK) != 0) return true;
  struct pollfd watched = {descriptor, POLLIN, 0};
  const int ready = ppoll(&watched, 1, &(struct timespec){timeout.tv_sec, timeout.tv_usec * microsecond}, NULL);
  if (ready == 0) errno = EAGAIN;
  return ready > 0;
}

EXPORTED ssize_t read(int descriptor, void* buffer, size_t size) {
  const ssize_t count = wait_to_receive(descriptor, 0) ? REAL(read)(descriptor, buffer, size) : -1;
  if (count > 0) replace_entropy(descriptor, buffer, (size_t)count);
  return count;
}

EXPORTED ssize_t recv(int socket, void* buffer, size_t size, int flags) {
  return wait_to_receive(socket, flags) ? REAL(recv)(socket, buffer, size, flags) : -1;
}

EXPORTED ssize_t recvfrom(int socket, void* buffer, size_t size, int flags, __SOCKADDR_ARG sender, socklen_t* length) {
  return wait_to_receive(socket, flags) ? REAL(recvfrom)(socket, buffer, size, flags, sender, length) : -1;
}

EXPORTED ssize_t recvmsg(int socket, struct msghdr* message, int flags) {
  return wait_to_receive(socket, flags) ? REAL(recvmsg)(socket, message, flags) : -1;
}

// What a program built with _FORTIFY_SOURCE calls instead. Its check is kept.
// NOLINTBEGIN(bugprone-reserved-identifier)
_Noreturn void __chk_fail(void);

EXPORTED ssize_t __read_chk(int descriptor, void* buffer, size_t size, size_t room) {
  if (size > room) __chk_fail();
  return read(descriptor, buffer, size);
}

EXPORTED ssize_t __recv_chk(int socket, void* buffer, size_t size, size_t room, int flags) {
  if (size > room) __chk_fail();
  return recv(socket, buffer, size, flags);
}
// NOLINTEND(bugprone-reserved-identifier)
