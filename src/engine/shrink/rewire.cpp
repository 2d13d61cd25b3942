#include "core/json_text.hpp"
#include "plan/slices.hpp"
#include "search/scalars.hpp"
#include "search/tuning.hpp"
#include "shrink/passes.hpp"

namespace ordeal {
namespace {

void repoint(Events& events, const Json& from, const Json& to) {
  for (Event& event : events) {
    visit_values(event.args, [&](Json& value) {
      if (Json* id = member(value, "$ref"); id != nullptr && *id == from) *id = to;
    });
  }
}

bool refers_to(const Event& event, const Json& id) {
  return !id.is_null() && std::ranges::count(referenced_ids(event), id) > 0;
}

bool is_referred_to(const Events& events, const Event& maker) {
  return std::ranges::any_of(events, [&](const Event& event) { return refers_to(event, maker.id); });
}

bool are_twins(const Event& left, const Event& right) {
  return &left != &right && left.is_operation() && right.is_operation() && left.name == right.name;
}

struct NumberSlot {
  size_t event;
  const Schema::Property* argument;
};

std::vector<NumberSlot> number_slots(const Plan& plan, const Events& events) {
  std::vector<NumberSlot> slots;
  for (size_t at = 0; at < events.size(); ++at) {
    if (!events[at].is_operation()) continue;
    for (const Schema::Property& argument : plan.find_operation(events[at].name)->args->properties) {
      const Schema::Kind kind = argument.schema->resolved().kind;
      const bool is_numeric = kind == Schema::Kind::integer || kind == Schema::Kind::number;
      if (is_numeric && member_or_null(events[at].args, argument.name).is_number()) slots.push_back({at, &argument});
    }
  }
  return slots;
}

Events with_number(Events events, const NumberSlot& slot, long double number) {
  events[slot.event].args[slot.argument->name] = nearest_number(slot.argument->schema->resolved(), number);
  return events;
}

// What the removed event added, an earlier or a like one may add in its place, or another may do without.
void add_sums(const Plan& plan, const Event& removed, const Events& rest, std::vector<Events>& candidates) {
  for (const NumberSlot& slot : number_slots(plan, rest)) {
    const Event& heir = rest[slot.event];
    const double own = to_double(heir.args[slot.argument->name]);
    for (const auto& [name, value] : removed.args.items()) {
      const bool inherits = (heir.name == removed.name && name == slot.argument->name) || refers_to(removed, heir.id);
      if (!value.is_number()) continue;
      if (inherits) candidates.push_back(with_number(rest, slot, own + to_double(value)));
      const bool spends = heir.name != removed.name && name == slot.argument->name && own > to_double(value);
      if (spends) candidates.push_back(with_number(rest, slot, own - to_double(value)));
    }
  }
}

// A total that several events built up, one number may give alone, with the other factors at their least.
void add_totals(const Plan& plan, Events rest, const std::vector<Json>& numbers, std::vector<Events>& candidates) {
  const std::vector<NumberSlot> slots = number_slots(plan, rest);
  for (const NumberSlot& slot : slots) {
    if (!referenced_ids(rest[slot.event]).empty()) rest = with_number(std::move(rest), slot, 1);
  }
  for (const Json& number : numbers) {
    for (const NumberSlot& slot : slots) {
      if (to_double(number) > 1 && slot.argument->schema->fits(number))
        candidates.push_back(with_number(rest, slot, to_double(number)));
    }
  }
}

// `event` as another operation on the same things. Empty if that needs something which `earlier` never made.
std::optional<Event> as_operation(const Plan& plan, const Event& event, const Operation& other,
                                  std::span<const Event> earlier) {
  const Operation& own = *plan.find_operation(event.name);
  Event swapped = Event::operation(other.name, Json::object(), event.id);
  swapped.user = event.user;
  for (const Schema::Property& argument : other.args->properties) {
    if (!argument.required) continue;
    const Schema& schema = argument.schema->resolved();
    std::optional<Json> value = simplest_value(schema);
    for (const Event& maker : schema.kind == Schema::Kind::from ? earlier : std::span<const Event>()) {
      const Operation* made_by =
          maker.is_operation() && !maker.id.is_null() ? plan.find_operation(maker.name) : nullptr;
      if (made_by != nullptr &&
          std::ranges::count(made_by->calls.old_side.yields, schema.name, &Call::Yield::kind) > 0) {
        value = make_reference(maker.id);
      }
    }
    for (const Schema::Property& had : own.args->properties) {
      const Schema& had_schema = had.schema->resolved();
      const Json* had_value = member(event.args, had.name);
      const bool same_role = schema.kind == Schema::Kind::from
                                 ? had_schema.kind == schema.kind && had_schema.name == schema.name
                                 : had.name == argument.name;
      if (had_value != nullptr && same_role && schema.fits(*had_value)) value = *had_value;
    }
    if (!value) return std::nullopt;
    swapped.args[argument.name] = std::move(*value);
  }
  return swapped;
}

bool works_on_same_things(const Operation& own, const Operation& other) {
  return other.weight > 0 && std::ranges::find_first_of(own.takes, other.takes) != own.takes.end();
}

// A candidate is only a step: it stays if events can then be removed.
void shorten_by_way_of(Gate& gate, const std::vector<Events>& candidates) {
  for (size_t at = 0; at < candidates.size();) {
    auto branch = gate.branch(candidates, at);
    if (!branch) break;
    remove_single_events(*branch);
    merge_twins(*branch);
    if (branch->events().size() < gate.events().size()) return gate.adopt(*branch);
  }
}

}  // namespace

void merge_twins(Gate& gate) {
  constexpr size_t longest = 30;  // the candidates are quadratic
  while (gate.events().size() <= longest) {
    const Events& events = gate.events();
    std::vector<Events> candidates;
    for (size_t later = events.size(); later-- > 0;) {
      for (const Event& given : gate.plan().setup) {
        if (!are_twins(given, events[later]) || !is_referred_to(events, events[later])) continue;
        Events& merged = candidates.emplace_back(events);
        repoint(merged, events[later].id, given.id);
        merged.erase(merged.begin() + static_cast<ptrdiff_t>(later));
      }
      for (size_t earlier = 0; earlier < later; ++earlier) {
        if (!are_twins(events[earlier], events[later]) || events[earlier].id.is_null() ||
            !is_referred_to(events, events[later]))
          continue;
        // The one that stays may need the arguments of either.
        for (const size_t model : {earlier, later}) {
          Events merged = events;
          merged[earlier].args = events[model].args;
          repoint(merged, events[later].id, events[earlier].id);
          merged.erase(merged.begin() + static_cast<ptrdiff_t>(later));
          candidates.push_back(std::move(merged));
        }
      }
    }
    if (!gate.offer(candidates)) return;
    remove_single_events(gate);
  }
}

// Three orders of one seat each become one order of three. Neither merging them nor raising the number does it alone.
void merge_all_twins(Gate& gate) {
  Events merged;
  Events rest = gate.events();
  for (size_t at = 0; at < rest.size(); ++at) {
    const Event event = rest[at];
    const auto first = std::ranges::find_if(
        merged, [&](const Event& other) { return are_twins(other, event) && is_referred_to(rest, other); });
    if (first != merged.end() && is_referred_to(rest, event)) {
      repoint(rest, event.id, first->id);
    } else {
      merged.push_back(event);
    }
  }
  if (merged.size() == rest.size()) return;
  // What is made has room for all, and what uses it up takes as little as before.
  for (const NumberSlot& slot : number_slots(gate.plan(), merged)) {
    const Schema& schema = slot.argument->schema->resolved();
    if (schema.maximum && *schema.maximum <= tuning::values::narrow && is_referred_to(merged, merged[slot.event]))
      merged = with_number(std::move(merged), slot, *schema.maximum);
  }
  if (gate.offer(std::move(merged))) remove_single_events(gate);
}

void remove_and_make_up(Gate& gate, bool thorough) {
  const Plan& plan = gate.plan();
  const Events events = gate.events();
  std::vector<Events> candidates;
  std::vector<Events> long_shots;
  for (size_t at = 0; at + 1 < events.size(); ++at) {
    const Events rest = without_event(gate, at);
    if (!events[at].is_operation() || rest.empty() || rest.back().name != events.back().name) continue;
    add_sums(plan, events[at], rest, candidates);
    const bool has_twin = std::ranges::any_of(events, [&](const Event& other) { return are_twins(other, events[at]); });
    if (has_twin && !number_slots(plan, {events[at]}).empty())
      add_totals(plan, rest, gate.verdict().numbers, long_shots);
    // Values that had to add up may agree again once all are at their least.
    if (has_twin) long_shots.push_back(with_simplest_arguments(plan, rest, true));
    // It may only have made room, which a larger number gives from the start.
    for (const NumberSlot& slot : thorough ? number_slots(plan, rest) : std::vector<NumberSlot>()) {
      const auto& most = slot.argument->schema->resolved().maximum;
      if (most && is_referred_to(rest, rest[slot.event])) long_shots.push_back(with_number(rest, slot, *most));
    }
  }
  if (gate.offer(candidates) || gate.offer(long_shots)) remove_single_events(gate);
}

// A long story that will not get shorter is mostly one that counts something. Several operations may have added to
// the count, each with its own preparations, where one of them alone could do it all.
void repeat_one_operation(Gate& gate) {
  constexpr size_t shortest = 12;
  constexpr size_t most_tries = 6;
  const Events events = gate.events();
  if (events.size() < shortest || has_overlap(events)) return;
  const std::vector<bool> for_the_end = slice_around(events, events.size() - 1, false);
  std::set<std::string> seen;
  std::multimap<size_t, Events, std::greater<>> by_repeats;  // the more repeats, the less preparation
  for (size_t model = events.size() - 1; model-- > 0;) {
    const Event& event = events[model];
    if (!event.is_operation() || for_the_end[model]) continue;
    if (!seen.insert(event.name + to_text(Json(referenced_ids(event)))).second) continue;
    const std::vector<bool> for_the_model = slice_around(events, model, false);
    Events retold;
    size_t place = 0;
    for (size_t at = 0; at < events.size(); ++at) {
      if (at == model) place = retold.size();
      if (for_the_end[at] || for_the_model[at]) retold.push_back(events[at]);
    }
    if (retold.size() + 1 >= events.size()) continue;
    const size_t repeats = events.size() - 1 - retold.size();
    Event copy = event;
    copy.id = nullptr;
    retold.insert(retold.begin() + static_cast<ptrdiff_t>(place), repeats, copy);
    by_repeats.emplace(repeats, std::move(retold));
  }
  std::vector<Events> candidates;
  for (auto& [repeats, retold] : by_repeats) {
    if (candidates.size() < most_tries) candidates.push_back(std::move(retold));
  }
  if (gate.offer(candidates)) remove_single_events(gate);
}

// An operation that takes fewer things may meet the same bug, and needs less before it.
void use_simpler_operation(Gate& gate) {
  const Plan& plan = gate.plan();
  const Events events = gate.events();
  std::vector<Events> candidates;
  for (size_t at = events.size(); at-- > 0;) {
    if (!events[at].is_operation() || is_referred_to(events, events[at])) continue;
    const Operation& own = *plan.find_operation(events[at].name);
    for (const Operation& other : plan.operations) {
      if (!works_on_same_things(own, other) || other.takes.size() >= own.takes.size()) continue;
      if (auto swapped = as_operation(plan, events[at], other, std::span(events).first(at)))
        candidates.emplace_back(events)[at] = *swapped;
    }
  }
  shorten_by_way_of(gate, candidates);
}

void retell_after_fault(Gate& gate) {
  const Plan& plan = gate.plan();
  const Events events = gate.events();
  const auto first_fault =
      static_cast<size_t>(std::ranges::find(events, Event::Kind::fault, &Event::kind) - events.begin());
  const auto model =
      std::find_if(events.begin() + static_cast<ptrdiff_t>(first_fault), events.end(),
                   [&](const Event& event) { return event.is_operation() && !referenced_ids(event).empty(); });
  if (model == events.end()) return;
  // Every operation from the fault on becomes one and the same, with nothing before it but what it needs.
  std::vector<Events> candidates;
  for (const Operation& other : plan.operations) {
    if (!works_on_same_things(*plan.find_operation(model->name), other)) continue;
    auto swapped =
        as_operation(plan, *model, other, std::span(events).first(static_cast<size_t>(model - events.begin())));
    if (!swapped) continue;
    swapped->id = nullptr;
    Events retold = events;
    size_t focus = 0;
    for (auto at = static_cast<size_t>(model - events.begin()); at < events.size(); ++at) {
      if (events[at].is_operation()) retold[focus = at] = *swapped;
    }
    std::vector<bool> keep = slice_around(retold, focus, false);
    // Once between two faults is shortest. More may be needed, or too many, as where failures open a breaker.
    for (const bool repeats : {false, true}) {
      for (auto at = static_cast<size_t>(model - events.begin()); at < events.size(); ++at)
        keep[at] = repeats || !events[at].is_operation() || at == focus || !events[at + 1].is_operation();
      candidates.push_back(keep_events(plan, retold, keep));
    }
  }
  shorten_by_way_of(gate, candidates);
}

}  // namespace ordeal
