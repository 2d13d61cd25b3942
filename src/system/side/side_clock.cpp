#include "side/side_clock.hpp"

#include "core/diagnostic.hpp"

namespace ordeal {

void SideClock::skip_waits(bool wanted) {
  Timeline& timeline = stack_.timeline();
  if (wanted == timeline.can_skip()) return;
  timeline.skip_with(wanted ? Timeline::Skipper(std::bind_front(&SideClock::skip_if_idle, this)) : nullptr);
}

bool SideClock::skip_if_idle(Deadline limit, Duration least) {
  // A dependency in real time may be about to answer, though it looks asleep.
  for (const auto& [proxy, service, datastore] : stack_.dependencies()) {
    const bool is_in_step = service && (service->instruments().follows_skips() || service->is_paused());
    if (proxy.awaits_dependency() && !is_in_step) return false;
  }
  std::vector<std::pair<Service*, Family>> looks;
  for (Service* service : stack_.services()) {
    if (!service->instruments().follows_skips()) continue;
    std::optional<Family> family = service->instruments().family_if_asleep();
    if (!family || service->is_starting()) return false;
    looks.emplace_back(service, std::move(*family));
  }
  // A service is asleep too while its call, or its reply, waits for this thread to read it.
  if (!is_loop_idle()) return false;
  Duration idle = Duration::max();
  for (const auto& [service, family] : looks) {
    const std::optional<Duration> own = service->instruments().idle_for(family, service->is_paused());
    if (!own) return false;
    idle = std::min(idle, *own);
  }
  if (!std::ranges::all_of(looks, [](const auto& look) { return look.second.has_slept_since(); })) return false;

  Timeline& timeline = stack_.timeline();
  const Duration by = std::max(std::min(std::max(idle, least), limit - timeline.now()), Duration());
  for (const auto& [service, family] : looks) service->instruments().skip(by, family);
  timeline.advance(by);
  return by > Duration();
}

void SideClock::pass(Duration duration) {
  Timeline& timeline = stack_.timeline();
  // Nanoseconds in 64 bits last for three centuries.
  if (timeline.skipped() + duration > std::chrono::years(100))
    throw MachineryError("the waits of a story add up to more than a century");
  if (timeline.can_skip()) Shim::wait_for_new_stamp();
  timeline.pass(duration);
  // What came due at the very end has had no real time to run in.
  if (timeline.can_skip()) stack_.own().instruments().wait_until_asleep();
}

}  // namespace ordeal
