// A service's clock and entropy.

#include <fmt/format.h>

#include "core/bytes.hpp"
#include "core/diagnostic.hpp"
#include "side/service.hpp"
#include "side/shim_reach.hpp"

namespace ordeal {

Family Service::family(bool only_if_asleep) const {
  return process_ && process_->keeper_pid() != 0 ? Family(process_->keeper_pid(), only_if_asleep) : Family();
}

std::optional<Family> Service::family_if_asleep() const {
  // A thread whose file call waits for the disk only looks asleep.
  const auto disk_calls = [&] { return disk_ ? disk_->calls_answered() : 0; };
  const std::optional<uint64_t> before = disk_calls();
  Family seen = family(true);
  return before && seen.has_slept_since() && before == disk_calls() ? std::optional(std::move(seen)) : std::nullopt;
}

void Service::wait_until_asleep() const {
  const Deadline deadline = deadline_in(std::min<Duration>(program_->timeout, std::chrono::seconds(2)));
  for (Backoff backoff; !family_if_asleep() && Clock::now() < deadline;) backoff.wait();
}

// Each start and each operation begins a stream of its own. So what one side draws more than the other, or a
// background thread draws by chance, does not shift all that follows.
void Service::turn_entropy() {
  if (shim_ && program_->seed_random)
    shim_->restart_entropy(stable_hash(fmt::format("{} {}", seed_, ++entropy_turns_)));
}

void Service::inspect_shim() {
  shim_obstacle_.clear();
  if (!program_->needs_shim()) return;
  if (!process_) {
    shim_obstacle_ = obstacle_in_program(command_for(expand_command(*program_->run, scope())).find_program());
    return;
  }
  // A process that has only just begun may be a wrapper yet, or not have loaded its libraries.
  const bool has_answered = program_->driver->transport == Driver::Transport::socket;
  if (has_answered && shim_->obstacle_in(family(false)).empty()) return;
  wait_until_asleep();
  shim_obstacle_ = shim_->obstacle_in(family(false));
}

std::string Service::shim_remark() const {
  if (shim_obstacle_.empty()) return {};
  std::vector<std::string_view> losses;
  if (program_->has_clock) losses.emplace_back("runs in real time");
  if (program_->seed_random) losses.emplace_back("gets no seeded entropy");
  return fmt::format("{} {}: {}", name_, fmt::join(losses, " and "), shim_obstacle_);
}

void Service::move_clock(const std::function<WallTime(WallTime)>& move) {
  if (!shim_obstacle_.empty())
    throw MachineryError(fmt::format("a `clock` fault cannot move the clock of {}: {}", name_, shim_obstacle_));
  // Nanoseconds in 64 bits end in 2262.
  static const WallTime latest = *parse_time("2160-01-01");
  shim_->set_time_of_day(std::clamp(move(std::min(shim_->time_of_day(), latest)), WallTime(), latest));
}

std::optional<Duration> Service::idle_for(const Family& family) {
  if (state_ == State::starting) return std::nullopt;
  // What a command left running is no part of the family, and may be what the service is waiting for.
  if (!std::ranges::all_of(leftovers_, [](const auto& process) { return process->wait_until_gone({}); }))
    return std::nullopt;
  if (!follows_skips() || paused_) return Duration::max();
  if (!shim_->obstacle_in(family).empty()) return std::nullopt;
  return shim_->until_next_alarm(family);
}

}  // namespace ordeal
