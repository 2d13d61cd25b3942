// Which values can be held against each other depends on the structure round them: in a shuffled list every item seems
// to vary. So structure is learned first, and the runs are laid side by side again after each change to it. All the
// plain values are then learned in one pass, however many there are.

#include "envelopes/learner.hpp"

#include "compare/allowance.hpp"
#include "compare/within.hpp"
#include "core/json_text.hpp"

namespace ordeal {
namespace {

using Aspect = Envelope::Kind;

constexpr size_t most_passes = 16;

// Their number is never learned as noise: a call that is lost or made twice is what the effects are compared for.
bool is_list_of_calls(const Deviation& deviation) {
  return deviation.aspect == Aspect::length && deviation.path.size() == 2 &&
         deviation.path.front() == PathStep("effects");
}

bool is_consequence(const Deviation& deviation) {
  return deviation.is_after_fork && (deviation.is_mispaired || !is_plainly_noise(deviation.values));
}

// The places inside such lists at which old differs from old, whatever part of a text or kind of difference it is.
std::set<std::string> unexcused_inside(const SiteTable& table, const Place& list) {
  std::set<std::string> places;
  for (const Site& site : table.sites()) {
    const auto is_unexcused = [](const auto& reading) { return !reading.second.deviation.is_excused; };
    if (site.place.event == list.event && site.place.at.starts_with(list.at + '[') &&
        std::ranges::any_of(site.readings.old_side, is_unexcused)) {
      const std::string inner = site.place.at.substr(list.at.size());
      places.insert(inner.substr(inner.find(']')));
    }
  }
  return places;
}

// A list that is sorted by price, with ties in any order, has its prices in the same order in every run.
void learn_sort_keys(EnvelopeBook::Entry& entry, const ValuePair& lists) {
  const Json& items = *lists.old_side;
  if (!items.front().is_object()) return;
  std::vector<std::string>& sorted_by = entry.limits.sorted_by;
  for (const std::string& key : sorted_by) {
    if (!same_value(column_of(items, key), column_of(*lists.new_side, key))) entry.shuffled_keys.insert(key);
  }
  for (const auto& [key, first] : items.front().items()) {
    const Json column = column_of(items, key);
    if (!same_value(column, column_of(*lists.new_side, key))) entry.shuffled_keys.insert(key);
    const bool is_constant =
        std::ranges::all_of(column, [&, &first = first](const Json& value) { return same_value(value, first); });
    if (!is_constant && std::ranges::count(sorted_by, key) == 0) sorted_by.push_back(key);
  }
  std::erase_if(sorted_by, [&](const std::string& key) { return entry.shuffled_keys.contains(key); });
}

}  // namespace

SiteTable Learner::make_table(std::span<const Sample> samples, const Json& more_rule) const {
  Json rules = book_.rules(EnvelopeBook::Limits::without);
  // A story's envelopes may be older than old, so what they excuse is learned again.
  for (const Json& rule : own_rules_) {
    if (!rule.contains("varies")) rules.push_back(rule);
  }
  if (!more_rule.is_null()) rules.push_back(more_rule);
  return {plan_, rules_from_json(rules), samples};
}

bool Learner::counts(const SiteTable& table, const Site& site, size_t sample) const {
  const Reading& reading = site.readings.old_side.at(sample);
  const Deviation& deviation = reading.deviation;
  if (deviation.is_excused && book_.find(site.place.name()) == nullptr) return false;  // by the plan
  if (!deviation.is_mispaired && is_plainly_noise(deviation.values)) return true;
  const bool is_fresh = table.samples()[sample].is_fresh && table.samples()[table.reference()].is_fresh;
  return reading.is_final && (is_fresh || book_.recalls(site.place));
}

Learner::Variations Learner::find_unexcused(const SiteTable& table) const {
  Variations variations;
  for (const Site& site : table.sites()) {
    for (const auto& [sample, reading] : site.readings.old_side) {
      if (!reading.deviation.is_excused && counts(table, site, sample)) variations.push_back({site, reading});
    }
  }
  return variations;
}

bool Learner::set(const Place& place, Envelope envelope) {
  std::optional<Envelope>& held = book_.entry(place).envelope;
  if (held && same_value(envelope_to_json(*held), envelope_to_json(envelope))) return false;
  held = std::move(envelope);
  return true;
}

bool Learner::learn_background(const Variations& variations) {
  bool has_learned = false;
  for (const auto& [site, reading] : variations) {
    if (!is_list_of_calls(reading.deviation)) continue;
    const Place place{site.place.at, "", Aspect::background, ""};
    const EnvelopeBook::Entry* known = book_.find(place.name());
    Json routes = known != nullptr ? known->envelope->one_of : Json::array();
    for (const Json& route : ask_for_background_(reading.deviation.path)) {
      if (!is_listed(routes, route)) routes.push_back(route);
    }
    if (!routes.empty()) has_learned |= set(place, {.kind = Aspect::background, .one_of = std::move(routes)});
  }
  return has_learned;
}

// An order is free if, with that assumed, some place in the items stops varying altogether.
bool Learner::learn_orders(const SiteTable& table, const Variations& variations) {
  std::set<std::string> tried;
  bool has_learned = false;
  for (const auto& [site, reading] : variations) {
    const Path& path = reading.deviation.path;
    if (is_consequence(reading.deviation)) continue;
    for (size_t depth = path.size(); depth-- > 0;) {
      if (!std::holds_alternative<size_t>(path[depth])) continue;
      const Path list(path.begin(), path.begin() + static_cast<ptrdiff_t>(depth));
      const Json* items = table.find_in_reference(site.position, list);
      const Place place = table.place_of_list(site, list);
      if ((items != nullptr && items->size() < 2) || book_.find(place.name()) != nullptr ||
          !tried.insert(place.name()).second)
        continue;
      const std::set<std::string> before = unexcused_inside(table, place);
      // Pairs are narrower, but only a flat list can be one of keys and values.
      const bool may_hold_pairs =
          items != nullptr && items->size() >= 4 && items->size() % 2 == 0 && depth + 1 == path.size();
      for (size_t group = may_hold_pairs ? 2 : 1; group > 0; --group) {
        const Envelope envelope{.kind = Aspect::order, .group = group};
        const std::set<std::string> after =
            unexcused_inside(make_table(table.samples(), envelope_rule(place, envelope)), place);
        if (after.size() == before.size() || !std::ranges::includes(before, after)) continue;
        has_learned |= set(place, envelope);
        break;
      }
    }
  }
  return has_learned;
}

bool Learner::learn_values(const SiteTable& table, Aspect aspect) {
  std::set<EnvelopeBook::Entry*> touched;
  for (const Site& site : table.sites()) {
    if (site.place.aspect != aspect) continue;
    EnvelopeBook::Entry* entry = nullptr;
    for (const auto& [sample, reading] : site.readings.old_side) {
      const Deviation& deviation = reading.deviation;
      if (!counts(table, site, sample) || is_consequence(deviation) || is_list_of_calls(deviation)) continue;
      entry = &book_.entry(site.place);
      if (deviation.is_mispaired) entry->values.stop_pairing();
      entry->values.add_pair(reading);
      entry->values.add(site.usual, table.samples()[table.reference()].id, !deviation.is_excused);
      entry->values.add(deviation.values.new_side, table.samples()[sample].id, !deviation.is_excused);
    }
    if (entry == nullptr) continue;
    touched.insert(entry);
    for (size_t sample = 0; sample < table.samples().size(); ++sample) {
      if (table.samples()[sample].is_fresh && table.covers(Role::old_side, sample, site.position) &&
          !site.readings.old_side.contains(sample))
        entry->values.add(site.usual, table.samples()[sample].id, false);
    }
  }
  bool has_learned = false;
  for (EnvelopeBook::Entry* entry : touched) {
    const Json before = entry->envelope ? envelope_to_json(*entry->envelope) : Json();
    book_.refit(*entry);
    has_learned |= !same_value(before, entry->envelope ? envelope_to_json(*entry->envelope) : Json());
  }
  return has_learned;
}

bool Learner::learn_the_rest(const Variations& variations) {
  bool has_learned = false;
  for (const auto& [site, reading] : variations) {
    const Aspect kind = reading.deviation.is_after_fork ? Aspect::consequence : Aspect::unknown;
    has_learned |= set(site.place.with_aspect(kind), {.kind = kind});
  }
  return has_learned;
}

SiteTable Learner::learn(std::span<const Sample> samples) {
  for (size_t pass = 1;; ++pass) {
    SiteTable table = make_table(samples);
    const Variations variations = find_unexcused(table);
    const bool goes_on = pass < most_passes && (learn_values(table, Aspect::kinds) || learn_background(variations) ||
                                                learn_orders(table, variations) || learn_values(table, Aspect::keys) ||
                                                learn_values(table, Aspect::length) ||
                                                learn_values(table, Envelope::of_value) || learn_the_rest(variations));
    if (goes_on) continue;
    for (const Site& site : table.sites()) {
      if (site.readings.old_side.empty() || book_.find(site.place.name()) == nullptr) continue;
      EnvelopeBook::Entry& entry = book_.entry(site.place);
      entry.situations.insert(site.situation);
      if (site.place.aspect != Aspect::order) continue;
      for (const auto& [sample, reading] : site.readings.old_side) learn_sort_keys(entry, reading.deviation.values);
    }
    return table;
  }
}

}  // namespace ordeal
