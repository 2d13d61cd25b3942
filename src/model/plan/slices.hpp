#pragma once

#include <vector>

#include "plan/plan.hpp"

// Cutting a story down along its references. The generator and the shrinker both do it.
namespace ordeal {

// The events for which `keep` is set, less those that refer to one that is gone, and less faults and clears
// that would do nothing.
Events keep_events(const Plan& plan, const Events& events, const std::vector<bool>& keep);

// Marks the event at `focus`, what it refers to, and with `related` all other operations on those things.
// Faults, clears and waits are marked as well.
std::vector<bool> slice_around(const Events& events, size_t focus, bool related);

// Numbers the events that are referred to by their place, and takes the id off the rest.
Events renumber(const Plan& plan, Events events);

// Above every id that `setup` uses.
int64_t first_free_id(const Plan& plan);

}  // namespace ordeal
