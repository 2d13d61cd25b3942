#include "io/trapped_thread.hpp"

namespace ordeal {
namespace {

// Ours is closed at once, so that a stopped call fails if ordeal has gone, and does not wait for ever.
int enter_trap(const CallTrap& trap) {
  const Descriptor listener = enter_filter(trap.filter);
  const int number = listener.get();
  std::byte nothing{};
  return listener && send_with_descriptors(trap.mailbox, {&nothing, 1}, {&number, 1}) ? 0 : errno;
}

}  // namespace

int TrappedThread::run(const CallTrap& trap, const std::function<void()>& launch) {
  retire();
  std::promise<int> outcome;
  std::future<int> error = outcome.get_future();
  dismissal_ = {};
  try {
    thread_ =
        std::thread([&trap, &launch, outcome = std::move(outcome), dismissed = dismissal_.get_future()]() mutable {
          const int problem = enter_trap(trap);
          if (problem == 0) launch();
          outcome.set_value(problem);
          dismissed.wait();
        });
  } catch (const std::system_error& failure) {
    return failure.code().value();
  }
  return error.get();
}

void TrappedThread::retire() {
  if (!thread_.joinable()) return;
  dismissal_.set_value();
  thread_.join();
}

}  // namespace ordeal
