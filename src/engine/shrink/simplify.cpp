#include <cmath>

#include "search/scalars.hpp"
#include "shrink/passes.hpp"

namespace ordeal {
namespace {

// One value inside one event's arguments.
struct Slot {
  size_t event = 0;
  Path path;
  const Schema* declared = nullptr;
};

const Json* value_in(const Events& events, const Slot& slot) {
  return slot.event < events.size() ? find_at(events[slot.event].args, slot.path) : nullptr;
}

void collect_slots(const Slot& slot, const Json& value, std::vector<Slot>& slots) {
  slots.push_back(slot);
  const Schema& schema = slot.declared->narrowed_to(value);
  const auto descend = [&](const PathStep& step, const Schema* inner, const Json* part) {
    if (inner == nullptr || part == nullptr) return;
    Slot child{slot.event, slot.path, inner};
    child.path.push_back(step);
    collect_slots(child, *part, slots);
  };
  for (size_t at = 0; schema.kind == Schema::Kind::array && value.is_array() && at < value.size(); ++at)
    descend(at, schema.item(at), &value[at]);
  for (const Schema::Property& property : schema.properties)
    descend(property.name, property.schema, member(value, property.name));
}

// Parents come before their parts.
std::vector<Slot> slots_of(const Gate& gate) {
  const Events& events = gate.events();
  std::vector<Slot> slots;
  const size_t open = events.size() - (gate.goal() == Gate::Goal::exact && !events.empty() ? 1 : 0);
  for (size_t at = 0; at < open; ++at) {
    if (const Choice* choice = gate.plan().find_choice(events[at]))
      collect_slots({at, {}, choice->args}, events[at].args, slots);
  }
  return slots;
}

Events with_value(Events events, const std::vector<Slot>& slots, const Json& value) {
  for (const Slot& slot : slots) *find_at(events[slot.event].args, slot.path) = value;
  return events;
}

// If one less still shows the mismatch there is likely a threshold, and bisection finds it.
void bisect(Gate& gate, const std::vector<Slot>& slots) {
  const Schema& schema = slots.front().declared->narrowed_to(*value_in(gate.events(), slots.front()));
  if (schema.kind != Schema::Kind::integer && schema.kind != Schema::Kind::number) return;
  const size_t length = gate.events().size();
  const auto current = [&]() -> long double { return to_double(*value_in(gate.events(), slots.front())); };
  const long double step = std::max(schema.multiple_of, 1.0);
  long double failing = to_double(nearest_number(schema, 0));
  const auto offer = [&](long double number) {
    const Json value = nearest_number(schema, number);
    return std::ranges::all_of(slots, [&](const Slot& slot) { return slot.declared->fits(value); }) &&
           gate.offer(with_value(gate.events(), slots, value));
  };
  if (std::abs(current() - failing) <= step || !offer(current() + (current() > failing ? -step : step))) return;
  for (int round = 0; round < 64 && gate.events().size() == length && std::abs(current() - failing) > step; ++round) {
    const long double middle = std::trunc((current() + failing) / 2);
    if (!offer(middle)) failing = middle;
  }
}

// `slots` hold equal values, and change together.
void simplify_slots(Gate& gate, const std::vector<Slot>& slots) {
  const size_t length = gate.events().size();
  while (gate.events().size() == length) {
    const Json value = *value_in(gate.events(), slots.front());
    std::vector<Events> candidates;
    for (const Json& simpler : simpler_values(*slots.front().declared, value)) {
      if (!std::ranges::all_of(slots, [&](const Slot& slot) { return slot.declared->fits(simpler); })) continue;
      candidates.push_back(with_value(gate.events(), slots, simpler));
    }
    if (gate.offer(candidates)) continue;
    if (is_number(value)) bisect(gate, slots);
    return;
  }
}

// Another user stays in a story only where the mismatch takes one.
void simplify_users(Gate& gate) {
  const auto offer_first_user_for = [&](const auto& is_chosen) {
    Events candidate = gate.events();
    for (size_t at = 0; at < candidate.size(); ++at) {
      if (is_chosen(at)) candidate[at].user = first_user;
    }
    gate.offer(std::move(candidate));
  };
  offer_first_user_for([](size_t /*at*/) { return true; });
  for (size_t one = 0; one < gate.events().size(); ++one) {
    if (gate.events()[one].user != first_user) offer_first_user_for([&](size_t at) { return at == one; });
  }
}

void shorten_waits(Gate& gate) {
  constexpr Duration shortest = std::chrono::milliseconds(10);
  for (size_t at = 0; at < gate.events().size(); ++at) {
    // Only to a wait that the plan names: the shortest that works would be the one that works least often.
    for (const Duration wait : gate.plan().waits) {
      if (at >= gate.events().size() || wait >= gate.events()[at].wait || wait < shortest) continue;
      Events candidate = gate.events();
      candidate[at].wait = wait;
      gate.offer(std::move(candidate));
    }
  }
}

}  // namespace

Events with_simplest_arguments(const Plan& plan, Events events, bool numbers_too) {
  for (Event& event : events) {
    const Choice* choice = plan.find_choice(event);
    if (choice == nullptr) continue;
    for (const Schema::Property& argument : choice->args->properties) {
      Json* value = member(event.args, argument.name);
      if (value == nullptr || (!numbers_too && is_number(*value)) || referenced_id(*value) != nullptr) continue;
      if (auto simplest = simplest_value(*argument.schema)) *value = std::move(*simplest);
    }
  }
  return events;
}

void simplify_arguments(Gate& gate) {
  simplify_users(gate);
  // Most values do not matter, and one replay can show that for all of them.
  for (const bool numbers_too : {true, false}) {
    Events candidate = with_simplest_arguments(gate.plan(), gate.events(), numbers_too);
    if (gate.goal() == Gate::Goal::exact && !candidate.empty()) candidate.back() = gate.events().back();
    gate.offer(std::move(candidate));
  }
  std::vector<Slot> slots = slots_of(gate);
  for (size_t at = 0; at < slots.size(); ++at) {
    const size_t before = gate.acceptances();
    const Json value = *value_in(gate.events(), slots[at]);
    std::vector<Slot> equals;
    std::ranges::copy_if(slots, std::back_inserter(equals), [&](const Slot& other) {
      return !value.is_structured() && same_value(*value_in(gate.events(), other), value);
    });
    if (equals.size() > 1) simplify_slots(gate, equals);
    if (gate.acceptances() == before) simplify_slots(gate, {slots[at]});
    if (gate.acceptances() != before) slots = slots_of(gate);
  }
  shorten_waits(gate);
}

}  // namespace ordeal
