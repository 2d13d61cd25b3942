#include "search/junction_picker.hpp"

#include <cmath>

#include "core/bytes.hpp"
#include "core/json_text.hpp"

namespace ordeal {
namespace {

constexpr double share_of_stories_with_junctions = 0.65;
// Of the operations that come by chance in such a story. The least is for when all has been tried.
constexpr double least_share_of_junctions = 0.03;
constexpr double most_share_of_junctions = 0.3;

// Most races in web services are of a request against a copy of itself.
constexpr double weight_of_a_copy = 3;
// Things in the other order are what deadlocks, whether or not the request would then succeed.
constexpr double weight_of_a_swap = 20;
// The story has paid for the twin, so it is put to use.
constexpr double weight_of_a_twin = 20;
constexpr double weight_of_a_sweep = 5;
constexpr size_t other_operations_considered = 3;
constexpr double share_of_other_users = 0.15;
// What is refused still takes its locks, so it keeps a share.
constexpr double least_chance_to_matter = 0.15;
constexpr double share_of_retries = 0.6;
constexpr double share_of_later_reads = 0.3;

// Counted as tries that have been made already.
constexpr double handicap_of_a_plain_point = 2;
constexpr double handicap_of_a_fault_before_any_write = 1.5;
constexpr double handicap_of_a_rare_call = 0.7;
// A point that has been held with one partner is still new to the others.
constexpr double least_worth_of_a_tried_point = 0.7;

std::vector<const Schema::Property*> things_among(const Operation& operation) {
  std::vector<const Schema::Property*> things;
  for (const Schema::Property& argument : operation.args->properties) {
    if (argument.schema->resolved().kind == Schema::Kind::from) things.push_back(&argument);
  }
  return things;
}

const std::string& kind_of(const Schema::Property* thing) { return thing->schema->resolved().name; }

double handicap_of_rarity(const PointBook::Seen& seen, const std::vector<PointBook::Seen>& all) {
  return handicap_of_a_rare_call * (1 - seen.times / std::ranges::max(all, {}, &PointBook::Seen::times).times);
}

}  // namespace

JunctionPicker::JunctionPicker(const Plan& plan, const Knowledge& knowledge, Dice& dice, bool with_faults)
    : plan_(plan), knowledge_(knowledge), dice_(dice) {
  const bool can_sweep = with_faults && plan.has_sweeps();
  if ((!plan.overlaps && !can_sweep) || !dice.chance(share_of_stories_with_junctions)) return;
  overlaps_ = plan.overlaps;
  sweeps_ = can_sweep;
}

double JunctionPicker::novelty_of(uint64_t key, double handicap) const {
  return std::pow(1 + knowledge_.record(key).tried + handicap, -2);
}

// An operation with more calls has more to go wrong, and gets more turns.
const Events* JunctionPicker::choose_recipe() {
  std::vector<const Events*> recipes;
  std::vector<double> weights;
  for (const Operation& operation : plan_.operations) {
    const Events* recipe =
        operation.weight > 0 && !operation.uses_stream() ? knowledge_.recipes().choose(operation.name, dice_) : nullptr;
    if (recipe == nullptr) continue;
    const auto size = static_cast<double>(1 + knowledge_.points().points_of(operation.name).size());
    recipes.push_back(recipe);
    weights.push_back(operation.weight * size / (1 + knowledge_.record(key_of_junctions(operation.name)).tried / size));
  }
  const size_t chosen = dice_.weighted(weights);
  return chosen < recipes.size() ? recipes[chosen] : nullptr;
}

bool JunctionPicker::wants_twin(const Event& operation) {
  constexpr std::array share_by_things{0.0, 0.15, 0.6};
  const size_t things = things_among(*plan_.find_operation(operation.name)).size();
  return overlaps_ && dice_.chance(share_by_things.at(std::min(things, share_by_things.size() - 1)));
}

bool JunctionPicker::only_reads(const std::string& operation) const {
  constexpr double share_of_chance_changes = 0.1;
  const Knowledge::Record& record = knowledge_.record(stable_hash(operation));
  return record.succeeded > 0 && record.changed_state < share_of_chance_changes * record.succeeded;
}

// The same request; the same with its things the other way round; and the same with one thing another.
std::vector<JunctionPicker::Partner> JunctionPicker::copies_of(const Event& first, const Means& means) {
  const Operation& operation = *plan_.find_operation(first.name);
  std::vector<Partner> copies{{first, 0, weight_of_a_copy}};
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
      add_if_other(std::move(swapped), stable_hash(earlier->name + things[at]->name), weight_of_a_swap);
    }
    const std::optional<Event> other = means.twin ? means.twin : means.draw(operation, Event::Kind::operation);
    if (!other || !other->args.contains(things[at]->name)) continue;
    Event moved = first;
    moved.args[things[at]->name] = other->args[things[at]->name];
    if (things.size() == 1) moved.user = other->user;
    add_if_other(std::move(moved), stable_hash(things[at]->name, means.twin ? 1 : 0),
                 means.twin ? weight_of_a_twin : weight_of_a_copy);
  }
  // With equal values, an update that is lost looks like one that was made twice.
  if (auto varied = on_same_things(first, operation, means)) add_if_other(std::move(*varied), 1, weight_of_a_copy);
  return copies;
}

std::optional<Event> JunctionPicker::on_same_things(const Event& first, const Operation& other, const Means& means) {
  std::optional<Event> event = means.draw(other, Event::Kind::operation);
  if (!event) return std::nullopt;
  std::vector<const Schema::Property*> unused = things_among(*plan_.find_operation(first.name));
  const std::vector<const Schema::Property*> wanted = things_among(other);
  for (const Schema::Property* thing : wanted) {
    const auto given = std::ranges::find(unused, kind_of(thing), kind_of);
    if (given == unused.end() || !first.args.contains((*given)->name)) continue;
    event->args[thing->name] = first.args[(*given)->name];
    event->user = first.user;
    unused.erase(given);
  }
  // Where nothing is yielded, a thing is known by a name that the story gives it.
  const std::string* key = wanted.empty() && !event->args.empty() ? &event->args.begin().key() : nullptr;
  if (key != nullptr && member_or_null(first.args, *key).is_string() &&
      other.args->property(*key)->schema->fits(first.args[*key]))
    event->args[*key] = first.args[*key];
  return event;
}

bool JunctionPicker::can_meet(const Operation& one, const Operation& other) const {
  if (other.weight == 0 || other.uses_stream() || (only_reads(one.name) && only_reads(other.name))) return false;
  const PointBook& book = knowledge_.points();
  return book.points_of(one.name).empty() || book.points_of(other.name).empty() ||
         book.touch_the_same(one.name, other.name);
}

JunctionPicker::Option JunctionPicker::best_overlap(const Event& first, const Partner& partner, const Means& means) {
  const uint64_t pair = mix(mix(stable_hash(first.name), stable_hash(partner.event.name)), partner.kind);
  const std::vector<PointBook::Seen>& points = knowledge_.points().points_of(first.name);
  Option option{{{first, partner.event}, pair}};
  option.pick.events[0].overlap.emplace();
  // With no call to hold it is a matter of luck, so it stays worth trying, unless other operations do have calls.
  if (points.empty()) option.weight = plan_.links.empty() ? std::sqrt(novelty_of(pair, 0)) : novelty_of(pair, 1);
  for (const PointBook::Seen& seen : points) {
    for (const bool is_of_reply : {true, false}) {
      const Hold hold{seen.point, is_of_reply};
      const uint64_t key = mix(pair, stable_hash(hold.describe()));
      const bool is_telling = is_of_reply ? seen.is_last : seen.is_turning_point;
      const double tie_break = dice_.fraction() / 2;
      const double novelty =
          novelty_of(key, handicap_of_rarity(seen, points) + (is_telling ? 0 : handicap_of_a_plain_point) + tie_break) *
          (least_worth_of_a_tried_point + novelty_of(key_of_hold(first.name, hold), 0));
      if (novelty <= option.weight) continue;
      option.weight = novelty;
      option.pick.key = key;
      option.pick.events[0].overlap->hold = hold;
    }
  }
  option.weight *= partner.weight * std::max(least_chance_to_matter, means.chance_to_succeed(first)) *
                   std::max(least_chance_to_matter, means.chance_to_succeed(partner.event));
  return option;
}

std::optional<JunctionPicker::Option> JunctionPicker::best_sweep(const Event& operation, const Means& means) {
  std::optional<Option> best;
  const std::vector<PointBook::Seen>& points = knowledge_.points().points_of(operation.name);
  for (const Fault& fault : plan_.faults) {
    for (const PointBook::Seen& seen : points) {
      if (!can_sweep(fault, seen.point)) continue;
      const uint64_t key =
          mix(mix(stable_hash(fault.name), stable_hash(operation.name)), stable_hash(seen.point.describe()));
      const double handicap =
          handicap_of_rarity(seen, points) + (seen.follows_write ? 0 : handicap_of_a_fault_before_any_write);
      const double weight = fault.weight * novelty_of(key, handicap + dice_.fraction() / 2);
      auto event = !best || weight > best->weight ? means.draw(fault, Event::Kind::fault) : std::nullopt;
      if (!event) continue;
      event->args.update({{"match", seen.point.match}, {"after", seen.point.after}});
      best = {{{std::move(*event), operation}, key}, weight};
    }
  }
  if (best) best->weight *= weight_of_a_sweep * std::max(least_chance_to_matter, means.chance_to_succeed(operation));
  return best;
}

// A stale cache shows to no probe of the tables, but it does to a read.
void JunctionPicker::add_reads(Events& events, const Means& means) {
  const Event subject = events.back();
  for (size_t at = 0, count = events.size(); at < count; ++at) {
    if (events[at].is_operation() && only_reads(events[at].name))
      events.emplace_back(Event(events[at])).overlap.reset();
  }
  if (events.size() > 2 || !dice_.chance(share_of_later_reads)) return;
  std::vector<const Operation*> reads;
  for (const Operation& other : plan_.operations) {
    if (only_reads(other.name) && can_meet(*plan_.find_operation(subject.name), other)) reads.push_back(&other);
  }
  if (auto read = reads.empty() ? std::nullopt : on_same_things(subject, *dice_.one_of(reads), means))
    events.push_back(std::move(*read));
}

std::optional<JunctionPicker::Pick> JunctionPicker::around(const Event& operation, const Means& means) {
  const Operation& own = *plan_.find_operation(operation.name);
  if (own.uses_stream()) return std::nullopt;
  std::vector<Option> options;
  if (auto sweep = sweeps_ ? best_sweep(operation, means) : std::nullopt) options.push_back(std::move(*sweep));
  // Until it has run alone, nothing is known of its calls.
  if (overlaps_ && (plan_.links.empty() || knowledge_.record(stable_hash(own.name)).tried > 0)) {
    std::vector<Partner> partners = only_reads(own.name) ? std::vector<Partner>() : copies_of(operation, means);
    std::vector<const Operation*> others;
    for (const Operation& other : plan_.operations) {
      if (&other != &own && can_meet(own, other)) others.push_back(&other);
    }
    for (size_t tries = 0; tries < other_operations_considered && !others.empty(); ++tries) {
      if (auto event = on_same_things(operation, *dice_.one_of(others), means)) partners.push_back({std::move(*event)});
    }
    for (Partner& partner : partners) {
      if (plan_.users.size() > 1 && dice_.chance(share_of_other_users)) {
        const std::string& name = dice_.one_of(plan_.users);
        partner.event.user = name == plan_.users.front() ? first_user : name;
      }
      options.push_back(best_overlap(operation, partner, means));
    }
  }

  std::vector<double> weights;
  std::ranges::transform(options, std::back_inserter(weights), &Option::weight);
  const size_t chosen = dice_.weighted(weights);
  if (chosen == options.size() ||
      !(means.is_prepared ||
        dice_.chance(std::clamp(std::ranges::max(weights), least_share_of_junctions, most_share_of_junctions)))) {
    return std::nullopt;
  }
  Pick pick = std::move(options[chosen].pick);
  // A client tries again after an error, and that is when a charge is made twice.
  if (!pick.events.front().is_operation() && dice_.chance(share_of_retries)) pick.events.push_back(operation);
  if (pick.events.size() == 2) add_reads(pick.events, means);
  return pick;
}

}  // namespace ordeal
