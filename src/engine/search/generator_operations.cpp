// Which operation comes next: a few are drawn, and the most promising is likeliest to be sent.

#include <cmath>

#include "core/bytes.hpp"
#include "search/generator.hpp"
#include "search/users.hpp"

namespace ordeal {
namespace {

// Whether one of the latest things is in the state that a `where` of the operation asks for.
bool has_ready_thing(const Operation& operation, const Situation& situation) {
  constexpr size_t most_considered = 16;
  const std::span<const Offer> offers = situation.offers();
  const std::span<const Offer> latest = offers.last(std::min(offers.size(), most_considered));
  return std::ranges::any_of(operation.args->properties, [&](const Schema::Property& argument) {
    const Schema& schema = argument.schema->resolved();
    return schema.where && std::ranges::any_of(latest, [&](const Offer& offer) {
             return offer.kind == schema.name && situation.holds_of(offer, *schema.where);
           });
  });
}

}  // namespace

std::optional<Event> Generator::draw_event(const Choice& choice, Event::Kind kind, const Situation& situation) {
  if (choice.when && !situation.holds(*choice.when)) return std::nullopt;
  auto args = arguments_.draw(*choice.args, situation);
  if (!args) return std::nullopt;
  Event event{.kind = kind, .name = choice.name, .args = std::move(*args)};
  // Its real id comes when it is sent; until then this says that it makes something.
  if (event.is_operation() && !static_cast<const Operation&>(choice).calls.old_side.yields.empty()) event.id = 0;
  if (event.is_operation()) event.user = choose_user(plan_.users, histories_.makers, event, dice_);
  return event;
}

// A thing in the right state is rare. A few refusals, which other arguments caused, must not make the search pass it
// by.
std::optional<Event> Generator::take_opening(const Situation& situation) {
  constexpr double share_of_openings_taken = 0.4;
  constexpr double seldom = 0.25;  // of the successes of the most successful operation
  for (const Operation* operation : operations_) {
    if (operation->takes.empty() ||
        knowledge_.record(stable_hash(operation->name)).succeeded > seldom * most_successes_)
      continue;
    if (has_ready_thing(*operation, situation) && dice_.chance(share_of_openings_taken))
      return draw_event(*operation, Event::Kind::operation, situation);
  }
  return std::nullopt;
}

std::optional<Event> Generator::choose_operation(const Situation& situation, const std::string* link) {
  const bool steers = settings_.techniques.depth || link != nullptr;
  if (auto event = steers && link == nullptr ? take_opening(situation) : std::nullopt) return event;
  const size_t wanted = !steers ? 1 : made_.empty() && link == nullptr ? 3 : 8;
  std::vector<Event> candidates;
  for (size_t tries = 0; candidates.size() < wanted && tries < 3 * wanted && !operations_.empty(); ++tries) {
    const auto drawn = std::ranges::upper_bound(operation_weights_, dice_.fraction() * operation_weights_.back());
    const size_t at = std::min(static_cast<size_t>(drawn - operation_weights_.begin()), operations_.size() - 1);
    if (auto event = draw_event(*operations_[at], Event::Kind::operation, situation))
      candidates.push_back(std::move(*event));
  }
  std::vector<double> weights;
  if (candidates.empty()) {
    // Little is allowed just now, so every operation of the plan is asked.
    for (const Operation& operation : plan_.operations) {
      auto event = operation.weight > 0 ? draw_event(operation, Event::Kind::operation, situation) : std::nullopt;
      if (event) candidates.push_back(std::move(*event));
      if (event) weights.push_back(operation.weight);
    }
  } else {
    for (const Event& event : candidates) weights.push_back(steers ? appeal(event, link) : 1);
  }
  const size_t chosen = dice_.weighted(weights);
  return chosen < candidates.size() ? std::optional(std::move(candidates[chosen])) : std::nullopt;
}

std::optional<Event> Generator::begin_junction(const Event& operation, const Situation& situation, bool is_prepared) {
  if (!junctions_.is_on() || room() < 2) return std::nullopt;
  auto pick = junctions_.around(
      operation, {[&](const Choice& choice, Event::Kind kind) { return draw_event(choice, kind, situation); },
                  [&](const Event& event) {
                    return chance_to_succeed(histories_.circumstances_of(*plan_.find_operation(event.name), event));
                  },
                  is_prepared, std::exchange(twin_, std::nullopt)});
  if (!pick) return std::nullopt;
  junction_ = pick->key;
  planned_.assign(pick->events.begin() + 1, pick->events.end());
  return pick->events.front();
}

double Generator::chance_to_succeed(const EventContext& around) const {
  const auto success_rate = [&](uint64_t key) {
    const Knowledge::Record& record = knowledge_.record(key);
    return (record.succeeded + 1) / (record.tried + 1);
  };
  double success = success_rate(around.arguments.empty() ? around.name : around.whole);
  for (const uint64_t argument : around.arguments) success = std::min(success, success_rate(argument));
  return success;
}

double Generator::appeal(const Event& event, const std::string* link) const {
  const Operation& operation = *plan_.find_operation(event.name);
  const EventContext around = histories_.circumstances_of(operation, event);
  const double success = chance_to_succeed(around);
  // Refusals are behaviour too, so what will fail keeps a share.
  // What seldom gets to succeed lies deep, and its chance should not be missed.
  const double depth =
      std::clamp(std::sqrt((most_successes_ + 5) / (knowledge_.record(around.name).succeeded + 5)), 1.0, 5.0);
  double appeal = (0.07 + success * depth) * (1 + 3 / std::sqrt(1 + knowledge_.record(around.whole).tried));
  appeal *= std::min(knowledge_.record(around.name).promise(), knowledge_.record(around.whole).promise());
  if (tried_since_change_.contains(around.whole)) appeal *= 0.25;
  // Few things, each with a long history, reach limits and late states.
  for (const Call::Yield& yield : operation.calls.old_side.yields) {
    const auto made = made_.find(yield.kind);
    if (made == made_.end() || operation.takes.contains(yield.kind)) continue;
    appeal /= 1 + std::pow(static_cast<double>(made->second) / collection_size_, 2);
  }
  if (link != nullptr && std::ranges::count(links_called_by(event), *link) > 0) appeal *= 20;
  return appeal;
}

const std::vector<std::string>& Generator::links_called_by(const Event& event) const {
  const EventContext around = histories_.circumstances_of(*plan_.find_operation(event.name), event);
  // The finest circumstances that have been seen at all.
  for (const uint64_t key : {around.whole, around.arguments.empty() ? around.name : around.arguments.front()}) {
    if (knowledge_.record(key).tried > 0) return knowledge_.record(key).links;
  }
  return knowledge_.record(around.name).links;
}

bool Generator::is_allowed(const Event& event, const Situation& situation) const {
  const ActiveFaults& active = situation.active_faults();
  if (event.kind == Event::Kind::clear) {
    return std::ranges::any_of(active.faults(), [&](const Fault* fault) { return event.clears(fault->name); });
  }
  const Choice* choice = plan_.find_choice(event);
  if (choice == nullptr) return event.kind == Event::Kind::wait;
  if (!event.is_operation() &&
      (!active.can_start(*plan_.find_fault(event.name)) || room() < active.faults().size() + 3))
    return false;
  if (!event.is_operation() && plan_.find_fault(event.name)->kind->on_disk && !watches_disks_) return false;
  bool allowed = choice->weight > 0 && (!choice->when || situation.holds(*choice->when));
  visit_with_schema(*choice->args, event.args, [&](const Schema& schema, const Json& value) {
    if (allowed && schema.pick) {
      allowed =
          std::ranges::any_of(situation.picks(*schema.pick), [&](const Json& one) { return same_value(one, value); });
    } else if (const Json* id = allowed ? referenced_id(value) : nullptr) {
      allowed = std::ranges::count(situation.offers(), *id, &Offer::id) > 0;
    }
  });
  return allowed;
}

}  // namespace ordeal
