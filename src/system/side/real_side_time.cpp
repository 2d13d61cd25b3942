// Skipping the time in which nothing on a side would happen.

#include "core/diagnostic.hpp"
#include "side/real_side.hpp"

namespace ordeal {

std::vector<Service*> RealSide::services() {
  std::vector<Service*> all{&service_};
  for (Dependency& dependency : dependencies_) {
    if (dependency.service) all.push_back(&*dependency.service);
  }
  return all;
}

void RealSide::skip_waits(bool wanted) {
  if (wanted == timeline_.can_skip()) return;
  timeline_.skip_with(wanted ? Timeline::Skipper(std::bind_front(&RealSide::skip_if_idle, this)) : nullptr);
}

bool RealSide::skip_if_idle(Deadline limit, Duration least) {
  // A dependency in real time may be about to answer, though it looks asleep.
  for (const auto& [proxy, service] : dependencies_) {
    if (proxy.awaits_dependency() && !(service && (service->follows_skips() || service->is_paused()))) return false;
  }
  std::vector<std::pair<Service*, Family>> looks;
  Duration idle = Duration::max();
  for (Service* service : services()) {
    if (!service->follows_skips()) continue;
    std::optional<Family> family = service->family_if_asleep();
    if (!family) return false;
    looks.emplace_back(service, std::move(*family));
  }
  // A service is asleep too while its call, or its reply, waits for this thread to read it.
  if (!is_loop_idle()) return false;
  for (const auto& [service, family] : looks) {
    const std::optional<Duration> own = service->idle_for(family);
    if (!own) return false;
    idle = std::min(idle, *own);
  }
  if (!std::ranges::all_of(looks, [](const auto& look) { return look.second.has_slept_since(); })) return false;

  const Duration by = std::max(std::min(std::max(idle, least), limit - timeline_.now()), Duration());
  for (const auto& [service, family] : looks) service->skip(by, family);
  timeline_.advance(by);
  return by > Duration();
}

void RealSide::pass_time(Duration duration) {
  // Nanoseconds in 64 bits last for three.
  if (timeline_.skipped() + duration > std::chrono::years(100))
    throw MachineryError("the waits of a story add up to more than a century");
  timeline_.pass(duration);
  // What came due at the very end has had no real time to run in.
  if (timeline_.can_skip()) service_.wait_until_asleep();
}

}  // namespace ordeal
