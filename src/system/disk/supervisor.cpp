#include "disk/supervisor.hpp"

#include <sys/ioctl.h>
#include <sys/socket.h>

#include <array>

#include "disk/filter.hpp"

namespace ordeal {
namespace {

// From Linux 6.6 on, a caller and its supervisor can hand one core back and forth.
void ask_for_quick_wakes(int listener) {
  constexpr unsigned long set_flags = SECCOMP_IOW(4, __u64);
  ioctl(listener, set_flags, 1UL);
}

}  // namespace

Supervisor::Supervisor(Judge judge) : judge_(std::move(judge)), filter_(disk_filter()) {
  std::array<int, 2> ends{};
  if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends.data()) != 0) throw_system_error("open a socket pair");
  mailbox_ = Descriptor(ends[0]);
  inbox_ = Descriptor(ends[1]);
  thread_ = std::thread([this] { serve(); });
}

Supervisor::~Supervisor() {
  shutdown(mailbox_.get(), SHUT_RDWR);
  thread_.join();
}

std::vector<pollfd> Supervisor::sources() const {
  std::vector<pollfd> all;
  all.reserve(listeners_.size() + 1);
  for (const Descriptor& listener : listeners_) all.push_back({listener.get(), POLLIN, 0});
  all.push_back({inbox_.get(), POLLIN, 0});
  return all;
}

std::optional<uint64_t> Supervisor::calls_answered() {
  const std::scoped_lock lock(mutex_);
  std::vector<pollfd> waited = sources();
  return poll(waited.data(), waited.size(), 0) == 0 ? std::optional(calls_answered_) : std::nullopt;
}

void Supervisor::serve() {
  while (true) {
    std::vector<pollfd> waited = sources();
    if (poll(waited.data(), waited.size(), -1) < 0) continue;
    const std::scoped_lock lock(mutex_);
    for (size_t at = listeners_.size(); at-- > 0;) {
      if ((waited[at].revents & POLLIN) != 0) {
        answer(waited[at].fd);
        ++calls_answered_;
      }
      if ((waited[at].revents & POLLHUP) != 0) listeners_.erase(listeners_.begin() + static_cast<ptrdiff_t>(at));
    }
    if (waited.back().revents == 0) continue;
    std::byte ignored{};
    if (!receive_with_descriptors(inbox_.get(), {&ignored, 1}, listeners_)) return;
    if (!listeners_.empty()) ask_for_quick_wakes(listeners_.back().get());
  }
}

// Either step fails if the caller has been killed meanwhile, and then nobody waits for an answer.
void Supervisor::answer(int listener) const {
  seccomp_notif call{};
  if (ioctl(listener, SECCOMP_IOCTL_NOTIF_RECV, &call) != 0) return;
  seccomp_notif_resp response{.id = call.id, .error = -judge_(call)};
  if (response.error == 0) response.flags = SECCOMP_USER_NOTIF_FLAG_CONTINUE;
  while (ioctl(listener, SECCOMP_IOCTL_NOTIF_SEND, &response) != 0 && errno == EINTR) {
  }
}

}  // namespace ordeal
