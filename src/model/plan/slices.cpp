#include "plan/slices.hpp"

#include "core/json_text.hpp"

namespace ordeal {
namespace {

// For each event, the places of the earlier events that it refers to.
std::vector<std::vector<size_t>> reference_places(const Events& events) {
  std::map<std::string, size_t> place_of_id;
  std::vector<std::vector<size_t>> places(events.size());
  for (size_t at = 0; at < events.size(); ++at) {
    for (const Json& id : referenced_ids(events[at])) {
      if (const auto found = place_of_id.find(to_text(id)); found != place_of_id.end())
        places[at].push_back(found->second);
    }
    if (!events[at].id.is_null()) place_of_id[to_text(events[at].id)] = at;
  }
  return places;
}

}  // namespace

Events keep_events(const Plan& plan, const Events& events, const std::vector<bool>& keep) {
  const auto places = reference_places(events);
  std::vector<bool> kept(events.size());
  ActiveFaults active;
  for (const Event& event : plan.setup) active.apply(plan, event);
  for (size_t at = 0; at < events.size(); ++at) {
    const Event& event = events[at];
    if (!keep[at] || !std::ranges::all_of(places[at], [&](size_t place) { return kept[place]; })) continue;
    active.end_spent_sweeps();
    const bool is_idle_start = event.kind == Event::Kind::fault && !active.can_start(*plan.find_fault(event.name));
    const bool is_idle_clear = active.apply(plan, event).empty() && event.kind == Event::Kind::clear;
    // The last event is where the mismatch shows, even if it does nothing itself.
    kept[at] = at + 1 == events.size() || !(is_idle_start || is_idle_clear);
  }
  Events left;
  for (size_t at = 0; at < events.size(); ++at) {
    const bool has_lost_its_operation = at + 1 < events.size() && events[at + 1].is_operation() && !kept[at + 1];
    const bool is_sweep = events[at].kind == Event::Kind::fault && plan.find_fault(events[at].name)->sweeps;
    if (!kept[at] || (is_sweep && has_lost_its_operation)) continue;
    left.push_back(events[at]);
    if (has_lost_its_operation) left.back().overlap.reset();
  }
  drop_broken_overlaps(left);
  return left;
}

std::vector<bool> slice_around(const Events& events, size_t focus, bool related) {
  const auto places = reference_places(events);
  std::vector<bool> keep(events.size());
  keep[focus] = true;
  for (bool grew = true; grew;) {
    grew = false;
    for (size_t at = events.size(); at-- > 0;) {
      if (!keep[at] && related && std::ranges::any_of(places[at], [&](size_t place) { return keep[place]; }))
        keep[at] = grew = true;
      if (events[at].overlap && at + 1 < events.size() && keep[at] != keep[at + 1])
        keep[at] = keep[at + 1] = grew = true;
      for (const size_t place : places[at]) {
        if (keep[at] && !keep[place]) keep[place] = grew = true;
      }
    }
  }
  for (size_t at = 0; at < events.size(); ++at) keep[at] = keep[at] || !events[at].is_operation();
  return keep;
}

Events renumber(const Plan& plan, Events events) {
  const auto places = reference_places(events);
  std::set<size_t> referred_to;
  for (const auto& some : places) referred_to.insert(some.begin(), some.end());
  std::map<std::string, Json> new_ids;
  for (size_t at = 0; at < events.size(); ++at) {
    visit_values(events[at].args, [&](Json& value) {
      Json* id = member(value, "$ref");
      if (id != nullptr && new_ids.contains(to_text(*id))) *id = new_ids[to_text(*id)];
    });
    Json id = referred_to.contains(at) ? Json(first_free_id(plan) + static_cast<int64_t>(at)) : Json();
    if (!id.is_null()) new_ids[to_text(events[at].id)] = id;
    events[at].id = std::move(id);
  }
  return events;
}

int64_t first_free_id(const Plan& plan) {
  int64_t first = 1;
  for (const Event& event : plan.setup) {
    if (event.id.is_number_integer()) first = std::max(first, event.id.get<int64_t>() + 1);
  }
  return first;
}

}  // namespace ordeal
