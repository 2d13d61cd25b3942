#include "play/settle.hpp"

namespace ordeal {
namespace {

using namespace std::chrono_literals;

constexpr Duration usual_linger = 500ms;
// A long `settle` costs nothing while the sides agree, so plans are generous with it. Lingering always costs.
constexpr Duration longest_unasked_linger = 5s;
constexpr Duration grace_after_linger = 500ms;
constexpr Duration longest_pause_between_looks = 50ms;

}  // namespace

void settle_probes(Player& player, Step& step, const Disagreements& disagreements, const Settling& settling) {
  const auto time_for = [&](const Probe* probe) { return std::max(probe->settle, settling.at_least); };
  std::vector<const Probe*> settling_probes = player.probes_in(step);
  std::erase_if(settling_probes, [&](const Probe* probe) { return time_for(probe) == 0s; });

  const bool with_effects = !settling.for_fixture && step.event.expect.is_null();
  const Deadline began = Clock::now();
  for (Duration pause = 1ms; !settling_probes.empty(); pause = std::min(2 * pause, longest_pause_between_looks)) {
    const std::vector<Path> places = disagreements(step);
    std::vector<const Probe*> unsettled;
    for (const Probe* probe : settling_probes) {
      // One side's late call has come, so the other's gets the same time.
      const auto is_awaited = [&](const Path& place) {
        return starts_with(place, probe->at) || (step.has_late_effects && place.front() == PathStep("effects"));
      };
      if (!settling.even_if_agreed && std::ranges::none_of(places, is_awaited)) continue;
      if (Clock::now() < began + time_for(probe)) {
        unsettled.push_back(probe);
      } else {
        step.waited_out = true;
      }
    }
    if (unsettled.empty()) return;
    player.ask_again(step, unsettled, pause, with_effects);
  }
}

Step linger(Player& player, const Story& story, Duration duration, const Disagreements& disagreements) {
  Step step = player.begin_step(Event::pause_for(duration), story.events.size() + 1);
  for (const Event& event : story.events) step.lingers_after.insert(event.name);
  player.wait(duration);

  // Calls are not recorded while probes are asked, so they get their extra time first.
  for (Duration extra{}; extra < grace_after_linger; extra += longest_pause_between_looks) {
    Step so_far = step;
    player.peek_effects(so_far);
    if (disagreements(so_far).empty()) break;
    player.wait(longest_pause_between_looks);
  }
  player.end_wait(step);
  settle_probes(player, step, disagreements, {.at_least = grace_after_linger});
  return step;
}

std::vector<Duration> lingering_waits(const Plan& plan) {
  if (plan.linger) return *plan.linger > 0s ? std::vector{*plan.linger} : std::vector<Duration>();
  Duration longest{};
  for (const Probe& probe : plan.probes) longest = std::max(longest, probe.settle);
  for (const Link& link : plan.links) longest = std::max(longest, link.settle);
  longest = std::min(longest, longest_unasked_linger);
  // The short wait comes first, so that most findings need no more than it, and are quick to shrink.
  if (longest <= usual_linger) return {usual_linger};
  return {usual_linger, longest - usual_linger};
}

}  // namespace ordeal
