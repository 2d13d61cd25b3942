#pragma once

#include "replay/trace.hpp"

// A junction is an event at which old can go several ways: an overlap, or a sweep. A way is written as another form of
// that event, with another order, another hold or another call to hit.
namespace ordeal {

// The places of those among the events, in order.
std::vector<size_t> junctions_in(const Plan& plan, const Events& events);
// With those before `end` made plain: the operations one after another, and no fault.
Events without_junctions(const Plan& plan, const Events& events, size_t end = SIZE_MAX);
// With each overlap in turn. Old then does the same in every run.
Events in_turn(Events events);

// The ways in which nothing disturbs old: either order of an overlap, or a sweep that hits nothing.
Events plain_ways(const Event& junction);
// The others, at the calls that old has made in `plain_run`, where it took that plain way at the event `at`.
Events ways_at_calls(const Plan& plan, const Event& junction, size_t at, const Trace& plain_run);

}  // namespace ordeal
