#pragma once

#include "replay/trace.hpp"

// A junction is an event at which old can go several ways: an overlap, or a sweep. A way is written as another form of
// that event, with another order, another hold or another call to hit.
namespace ordeal {

// The places of those among the events, in order.
std::vector<size_t> junctions_in(const Plan& plan, const Events& events);
// With those at these places made plain: the operations one after another, and no fault.
Events without_junctions(Events events, std::span<const size_t> places);
// With each overlap in turn. Old then does the same in every run.
Events in_turn(Events events);

inline bool is_sent_at_once(const Event& event) {
  return event.overlap && !event.overlap->hold && !event.overlap->in_turn;
}
// What that side called in the event that the sweep at `at` is for.
std::vector<MadeCall> calls_under_sweep(const Trace& run, size_t at, Role role);

// The ways in which nothing disturbs old: either order of an overlap, or a sweep that hits nothing.
Events plain_ways(const Event& junction);
// The others, at the calls that old has made in `plain_run`, where it took that plain way at the event `at`.
Events ways_at_calls(const Plan& plan, const Event& junction, size_t at, const Trace& plain_run);

}  // namespace ordeal
