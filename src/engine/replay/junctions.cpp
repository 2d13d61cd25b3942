#include "replay/junctions.hpp"

namespace ordeal {
namespace {

Event with_overlap(Event event, Overlap overlap) {
  event.overlap = std::move(overlap);
  return event;
}

Event with_aim(Event sweep, const std::string& match, size_t after) {
  sweep.args.update({{"match", match}, {"after", after}});
  return sweep;
}

Events holds_at_calls(const Event& junction, size_t at, const Trace& plain_run) {
  const size_t leader = plain_run.story.events[at].overlap->leader;
  const auto step = std::ranges::find_if(plain_run.recording.steps, [&](const Step& one) {
    return one.number == at + 2 && one.overlap && one.overlap->lane == leader;
  });
  Events ways;
  if (step == plain_run.recording.steps.end()) return ways;
  // Holding a reply is nearly the same as holding the next call, so the calls come last.
  for (const bool is_of_reply : {true, false}) {
    for (const CallPoint& point : points_of(step->observations.old_side.own_calls))
      ways.push_back(with_overlap(junction, {Hold{point, is_of_reply}, leader}));
  }
  return ways;
}

Events hits_at_calls(const Fault& fault, const Event& junction, size_t at, const Trace& plain_run) {
  Events ways;
  for (const CallPoint& point : points_of(calls_under_sweep(plain_run, at, Role::old_side))) {
    if (std::ranges::count(fault.links, point.link) > 0) ways.push_back(with_aim(junction, point.match, point.after));
  }
  // What a failure leaves is mostly the same at all calls but the last, which commits.
  if (ways.size() > 2) std::rotate(ways.begin() + 1, ways.end() - 1, ways.end());
  return ways;
}

}  // namespace

std::vector<size_t> junctions_in(const Plan& plan, const Events& events) {
  std::vector<size_t> places;
  for (size_t at = 0; at < events.size(); ++at) {
    const Event& event = events[at];
    if (event.overlap || (event.kind == Event::Kind::fault && plan.find_fault(event.name)->sweeps))
      places.push_back(at);
  }
  return places;
}

Events without_junctions(Events events, std::span<const size_t> places) {
  for (auto at = places.rbegin(); at != places.rend(); ++at) {
    events[*at].overlap.reset();
    if (!events[*at].is_operation()) events.erase(events.begin() + static_cast<ptrdiff_t>(*at));
  }
  return events;
}

std::vector<MadeCall> calls_under_sweep(const Trace& run, size_t at, Role role) {
  std::vector<MadeCall> calls;
  for (const Step& step : run.recording.steps) {
    if (step.number <= at + 1 || !step.event.is_operation()) continue;
    std::ranges::copy(step.observations[role].own_calls, std::back_inserter(calls));
    if (!step.event.overlap) break;
  }
  return calls;
}

Events in_turn(Events events) {
  for (Event& event : events) {
    if (event.overlap) event.overlap = {.leader = event.overlap->leader, .in_turn = true};
  }
  return events;
}

Events plain_ways(const Event& junction) {
  constexpr size_t past_every_call = 1'000'000'000;
  if (!junction.overlap) return {with_aim(junction, "", past_every_call)};
  return {with_overlap(junction, {.leader = 0, .in_turn = true}),
          with_overlap(junction, {.leader = 1, .in_turn = true})};
}

Events ways_at_calls(const Plan& plan, const Event& junction, size_t at, const Trace& plain_run) {
  return junction.overlap ? holds_at_calls(junction, at, plain_run)
                          : hits_at_calls(*plan.find_fault(junction.name), junction, at, plain_run);
}

}  // namespace ordeal
