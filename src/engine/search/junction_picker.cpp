#include "search/junction_picker.hpp"

#include <cmath>

#include "core/bytes.hpp"
#include "core/json_text.hpp"
#include "search/tuning.hpp"

namespace ordeal {
namespace {

namespace junctions = tuning::junctions;

double handicap_of_rarity(const PointBook::Seen& seen, const std::vector<PointBook::Seen>& all) {
  return junctions::handicap_of_a_rare_call *
         (1 - seen.times / std::ranges::max(all, {}, &PointBook::Seen::times).times);
}

}  // namespace

JunctionPicker::JunctionPicker(Draft& draft, bool is_on)
    : draft_(draft),
      overlaps_(is_on && plan_.overlaps),
      sweeps_(is_on && draft.settings.faults && plan_.has_sweeps()) {}

double JunctionPicker::chance_to_matter(const Event& operation) const {
  const EventContext around = draft_.context_of(operation);
  // Its things say how likely it is to succeed. Choices that fare worse than the operation's others lower that.
  const double of_choices =
      std::min(1.0, knowledge_.record(around.choices).success_rate() / knowledge_.record(around.name).success_rate());
  return std::max(junctions::least_chance_to_matter, draft_.chance_to_succeed(around) * of_choices);
}

double JunctionPicker::head_start_of_copies(const std::string& operation) const {
  const bool is_untried = knowledge_.record(key_of_copies(operation)).tried < 1;
  return overlaps_ && is_untried && !knowledge_.only_reads(operation) ? junctions::weight_of_an_untried_copy : 1;
}

// A choice often decides which calls are made, as a way to pay does.
double JunctionPicker::handicap_of_absence(uint64_t choices, const PointBook::Seen& seen) const {
  if (seen.comes_with(choices)) return 0;
  // A refusal often comes before the call, so a success says more.
  const Knowledge::Record& runs = knowledge_.record(choices);
  return std::min(junctions::most_handicap_of_an_absent_call, runs.tried + runs.succeeded);
}

double JunctionPicker::novelty_of(uint64_t key, double handicap) const {
  return std::pow(1 + knowledge_.record(key).tried + handicap, -2);
}

// An operation with more calls has more to go wrong, and gets more turns. So does one that lies deep, since chance
// gives it few.
const Events* JunctionPicker::choose_recipe() {
  std::vector<const Events*> recipes;
  std::vector<double> weights;
  for (const Operation& operation : plan_.operations) {
    const Events* recipe =
        operation.weight > 0 && !operation.uses_stream() ? knowledge_.recipes().choose(operation.name, dice_) : nullptr;
    if (recipe == nullptr) continue;
    const auto size = static_cast<double>(1 + knowledge_.points().points_of(operation.name).size());
    recipes.push_back(recipe);
    const double depth = knowledge_.only_reads(operation.name) ? 1 : static_cast<double>(recipe->size());
    weights.push_back(operation.weight * depth * size * head_start_of_copies(operation.name) /
                      (1 + knowledge_.record(key_of_junctions(operation.name)).tried / size));
  }
  const size_t chosen = dice_.weighted(weights);
  return chosen < recipes.size() ? recipes[chosen] : nullptr;
}

void JunctionPicker::prepare(Script& script) {
  // The junction, and what looks at its result.
  constexpr size_t events_after = 3;
  const Events* recipe = !plan_.until && dice_.chance(junctions::share_of_prepared) ? choose_recipe() : nullptr;
  if (recipe == nullptr || recipe->size() + events_after > draft_.room()) return;
  twin_.reset();
  const size_t things = things_among(*plan_.find_operation(recipe->back().name)).size();
  if (overlaps_ && 2 * recipe->size() + events_after <= draft_.room() &&
      dice_.chance(
          junctions::share_with_twin_by_things.at(std::min(things, junctions::share_with_twin_by_things.size() - 1))))
    script.add_recipe(*recipe, Script::Use::keep_as_twin);
  script.add_recipe(*recipe, Script::Use::junction);
}

// The same request; the same with its things the other way round; and the same with one thing another.
std::vector<JunctionPicker::Partner> JunctionPicker::copies_of(const Event& first) {
  const Operation& operation = *plan_.find_operation(first.name);
  std::vector<Partner> copies{{first, 0, junctions::weight_of_a_copy * head_start_of_copies(first.name)}};
  const auto add_if_other = [&](Event copy, uint64_t kind, double weight) {
    if (!same_value(copy.args, first.args)) copies.push_back({std::move(copy), kind, weight});
  };
  std::vector<const Schema::Property*> things = things_among(operation);
  std::erase_if(things, [&](const Schema::Property* thing) { return !first.args.contains(thing->name); });
  for (size_t at = 0; at < things.size(); ++at) {
    for (const Schema::Property* earlier : std::span(things).first(at)) {
      if (kind_of(earlier) != kind_of(things[at])) continue;
      Event swapped = first;
      std::swap(swapped.args[earlier->name], swapped.args[things[at]->name]);
      add_if_other(std::move(swapped), stable_hash(earlier->name + things[at]->name), junctions::weight_of_a_swap);
    }
    const std::optional<Event> other = twin_ ? twin_ : draft_.draw(operation);
    if (!other || !other->args.contains(things[at]->name)) continue;
    Event moved = first;
    moved.args[things[at]->name] = other->args[things[at]->name];
    if (things.size() == 1) moved.user = other->user;
    add_if_other(std::move(moved), stable_hash(things[at]->name, twin_ ? 1 : 0),
                 twin_ ? junctions::weight_of_a_twin : junctions::weight_of_a_copy);
  }
  // With equal values, an update that is lost looks like one that was made twice.
  if (auto varied = draft_.draw_on_things_of(first, operation))
    add_if_other(std::move(*varied), 1, junctions::weight_of_a_copy);
  return copies;
}

bool JunctionPicker::can_meet(const Operation& one, const Operation& other) const {
  if (other.weight == 0 || other.uses_stream() ||
      (knowledge_.only_reads(one.name) && knowledge_.only_reads(other.name)))
    return false;
  return knowledge_.points().may_touch_the_same(one.name, other.name);
}

JunctionPicker::Option JunctionPicker::best_overlap(const Event& first, const Partner& partner) {
  const uint64_t pair = mix(mix(stable_hash(first.name), stable_hash(partner.event.name)), partner.kind);
  const std::vector<PointBook::Seen>& points = knowledge_.points().points_of(first.name);
  const uint64_t choices = draft_.context_of(first).choices;
  Option option{{first, partner.event}, pair};
  option.events[0].overlap.emplace();
  // With no call to hold it is a matter of luck, so it stays worth trying, unless other operations do have calls.
  if (points.empty()) option.weight = plan_.links.empty() ? std::sqrt(novelty_of(pair, 0)) : novelty_of(pair, 1);
  for (const PointBook::Seen& seen : points) {
    for (const bool is_of_reply : {true, false}) {
      const Hold hold{seen.point, is_of_reply};
      const uint64_t key = mix(pair, stable_hash(hold.describe()));
      const bool is_telling = is_of_reply ? seen.is_last : seen.is_turning_point;
      const double tie_break = dice_.fraction() / 2;
      const double handicap = handicap_of_rarity(seen, points) + handicap_of_absence(choices, seen) +
                              (is_telling ? 0 : junctions::handicap_of_a_plain_point);
      const double novelty = novelty_of(key, handicap + tie_break) *
                             (junctions::least_worth_of_a_tried_point + novelty_of(key_of_hold(first.name, hold), 0));
      if (novelty <= option.weight) continue;
      option.weight = novelty;
      option.key = key;
      option.events[0].overlap->hold = hold;
    }
  }
  // The very same request fares as the first does.
  const bool is_same = is_same_request(first, partner.event);
  option.weight *= partner.weight * chance_to_matter(first) * (is_same ? 1 : chance_to_matter(partner.event));
  return option;
}

std::optional<JunctionPicker::Option> JunctionPicker::best_sweep(const Event& operation) {
  std::optional<Option> best;
  const std::vector<PointBook::Seen>& points = knowledge_.points().points_of(operation.name);
  const uint64_t choices = draft_.context_of(operation).choices;
  for (const Fault& fault : plan_.faults) {
    for (const PointBook::Seen& seen : points) {
      if (!can_sweep(fault, seen.point)) continue;
      const uint64_t key =
          mix(mix(stable_hash(fault.name), stable_hash(operation.name)), stable_hash(seen.point.describe()));
      const double handicap = handicap_of_rarity(seen, points) + handicap_of_absence(choices, seen) +
                              (seen.follows_write ? 0 : junctions::handicap_of_a_fault_before_any_write);
      // A database has so many calls that a fault on another link would wait long for its first turn.
      const double head_start = junctions::weight_of_an_untried_fault * novelty_of(stable_hash(fault.name), 0);
      const double weight = fault.weight * (1 + head_start) * novelty_of(key, handicap + dice_.fraction() / 2);
      auto event = !best || weight > best->weight ? draft_.draw(fault) : std::nullopt;
      if (!event) continue;
      event->args.update({{"match", seen.point.match}, {"after", seen.point.after}});
      best = {{std::move(*event), operation}, key, weight};
    }
  }
  if (best) best->weight *= junctions::weight_of_a_sweep * chance_to_matter(operation);
  return best;
}

// A stale cache shows to no probe of the tables, but it does to a read.
void JunctionPicker::add_reads(Events& events) {
  const Event subject = events.back();
  for (size_t at = 0, count = events.size(); at < count; ++at) {
    if (events[at].is_operation() && knowledge_.only_reads(events[at].name))
      events.emplace_back(Event(events[at])).overlap.reset();
  }
  if (events.size() > 2 || !dice_.chance(junctions::share_of_later_reads)) return;
  std::vector<const Operation*> reads;
  for (const Operation& other : plan_.operations) {
    if (knowledge_.only_reads(other.name) && can_meet(*plan_.find_operation(subject.name), other))
      reads.push_back(&other);
  }
  if (auto read = reads.empty() ? std::nullopt : draft_.draw_on_things_of(subject, *dice_.one_of(reads)))
    events.push_back(std::move(*read));
}

std::vector<JunctionPicker::Option> JunctionPicker::options_around(const Event& operation) {
  const Operation& own = *plan_.find_operation(operation.name);
  std::vector<Option> options;
  if (auto sweep = sweeps_ ? best_sweep(operation) : std::nullopt) options.push_back(std::move(*sweep));
  // Until it has run alone, nothing is known of its calls.
  if (overlaps_ && (plan_.links.empty() || knowledge_.record(stable_hash(own.name)).tried > 0)) {
    std::vector<Partner> partners = knowledge_.only_reads(own.name) ? std::vector<Partner>() : copies_of(operation);
    std::vector<const Operation*> others;
    for (const Operation& other : plan_.operations) {
      if (&other != &own && can_meet(own, other)) others.push_back(&other);
    }
    for (size_t tries = 0; tries < junctions::other_operations_considered && !others.empty(); ++tries) {
      if (auto event = draft_.draw_on_things_of(operation, *dice_.one_of(others)))
        partners.push_back({std::move(*event)});
    }
    for (Partner& partner : partners) {
      if (plan_.users.size() > 1 && dice_.chance(junctions::share_of_other_users))
        partner.event.user = plan_.user_named(dice_.one_of(plan_.users));
      options.push_back(best_overlap(operation, partner));
    }
  }

  return options;
}

std::optional<Event> JunctionPicker::begin_around(const Event& operation, bool is_prepared) {
  if ((!overlaps_ && !sweeps_) || draft_.room() < 2 || plan_.find_operation(operation.name)->uses_stream())
    return std::nullopt;
  std::vector<Option> options = options_around(operation);
  twin_.reset();
  std::vector<double> weights;
  std::ranges::transform(options, std::back_inserter(weights), &Option::weight);
  const size_t chosen = dice_.weighted(weights);
  if (chosen == options.size()) return std::nullopt;
  if (!is_prepared && !dice_.chance(std::clamp(std::ranges::max(weights), junctions::least_share_of_junctions,
                                               junctions::most_share_of_junctions)))
    return std::nullopt;

  Events& events = options[chosen].events;
  // A client tries again after an error, and that is when a charge is made twice.
  if (!events.front().is_operation() && dice_.chance(junctions::share_of_retries)) events.push_back(operation);
  if (events.size() == 2) add_reads(events);
  draft_.marks.junction = options[chosen].key;
  draft_.planned.assign(events.begin() + 1, events.end());
  return events.front();
}

}  // namespace ordeal
