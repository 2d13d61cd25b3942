#include "plumbing/server.h"

#include <poll.h>
#include <sys/socket.h>

#include <cerrno>
#include <map>
#include <system_error>
#include <vector>

#include "plumbing/descriptor.h"
#include "plumbing/loopback.h"

namespace orders {
namespace {

struct Connection {
  Descriptor socket;
  std::string unread;
};

Descriptor listen_on(std::uint16_t port) {
  Descriptor listener(::socket(AF_INET, SOCK_STREAM, 0));
  const int on = 1;
  ::setsockopt(listener.get(), SOL_SOCKET, SO_REUSEADDR, &on, sizeof on);
  const sockaddr_in address = loopback(port);
  if (::bind(listener.get(), reinterpret_cast<const sockaddr*>(&address), sizeof address) != 0 ||
      ::listen(listener.get(), SOMAXCONN) != 0) {
    throw std::system_error(errno, std::generic_category(), "cannot listen on port " + std::to_string(port));
  }
  return listener;
}

/// False when the connection is over.
bool answer(Connection& connection, const Handler& handler) {
  if (!receive(connection.socket.get(), connection.unread)) return false;
  while (const auto request = take_request(connection.unread)) {
    if (!send_all(connection.socket.get(), to_bytes(handler(*request)))) return false;
  }
  return true;
}

}  // namespace

void serve(std::uint16_t port, const Handler& handler) {
  const Descriptor listener = listen_on(port);
  std::map<int, Connection> connections;
  for (;;) {
    std::vector<pollfd> watched{{listener.get(), POLLIN, 0}};
    for (const auto& [fd, connection] : connections) watched.push_back({fd, POLLIN, 0});
    ::poll(watched.data(), watched.size(), -1);
    for (const pollfd& entry : watched) {
      if (entry.revents == 0) continue;
      if (entry.fd == listener.get()) {
        const int fd = ::accept(entry.fd, nullptr, nullptr);
        if (fd >= 0) connections.emplace(fd, Connection{Descriptor(fd), {}});
      } else if (!answer(connections.at(entry.fd), handler)) {
        connections.erase(entry.fd);
      }
    }
  }
}

}  // namespace orders
