#include "plumbing/client.h"

#include <poll.h>
#include <sys/socket.h>

#include <cerrno>

#include "plumbing/descriptor.h"
#include "plumbing/loopback.h"

namespace orders {
namespace {

using Clock = std::chrono::steady_clock;

bool readable_by(int socket, Clock::time_point deadline) {
  for (;;) {
    const auto left = std::chrono::ceil<std::chrono::milliseconds>(deadline - Clock::now()).count();
    pollfd entry{socket, POLLIN, 0};
    const int ready = ::poll(&entry, 1, left > 0 ? static_cast<int>(left) : 0);
    if (ready >= 0 || errno != EINTR) return ready > 0;
  }
}

}  // namespace

std::optional<Response> call(std::uint16_t port, const Request& request, std::chrono::milliseconds timeout) {
  const Descriptor socket(::socket(AF_INET, SOCK_STREAM, 0));
  const sockaddr_in address = loopback(port);
  if (::connect(socket.get(), reinterpret_cast<const sockaddr*>(&address), sizeof address) != 0) return std::nullopt;
  if (!send_all(socket.get(), to_bytes(request))) return std::nullopt;

  const auto deadline = Clock::now() + timeout;
  std::string unread;
  while (readable_by(socket.get(), deadline) && receive(socket.get(), unread)) {
    if (auto response = take_response(unread)) return response;
  }
  return std::nullopt;
}

}  // namespace orders
