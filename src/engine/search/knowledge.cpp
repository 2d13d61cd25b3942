#include "search/knowledge.hpp"

#include <cmath>
#include <mutex>

#include "core/bytes.hpp"

namespace ordeal {
namespace {

// A run may last all night, so everything here has a ceiling.
constexpr size_t most_records = 100'000;
constexpr size_t most_corpus_events = 30'000;
constexpr size_t most_sighted_keys = 200;
constexpr size_t most_values_for_key = 16;

}  // namespace

uint64_t key_of_hold(const std::string& operation, const Hold& hold) {
  return stable_hash(hold.describe(), stable_hash(operation));
}

uint64_t key_of_junctions(const std::string& operation) { return stable_hash("junctions", stable_hash(operation)); }

void Knowledge::learn(const Events& events, const std::vector<EventContext>& contexts,
                      const std::vector<Experience>& experiences, bool hit_known) {
  const std::unique_lock writing(mutex_);
  uint64_t last_fault = 0;
  for (size_t at = 0; at < std::min({events.size(), contexts.size(), experiences.size()}); ++at) {
    const EventContext& around = contexts[at];
    const Experience& experience = experiences[at];
    if (experience.skipped) continue;
    // What happens at a junction says nothing of the operations themselves.
    if (around.junction != 0) {
      if (at + 1 < std::min(events.size(), experiences.size()))
        count_junction(around.junction, std::span(events).subspan(at), std::span(experiences).subspan(at));
      ++at;
      continue;
    }
    if (events[at].kind == Event::Kind::fault) last_fault = around.whole;
    if (hit_known && at + 1 == events.size()) {
      // A restart that parts the sides is the doing of the fault that it clears.
      for (const uint64_t key :
           events[at].is_operation() ? std::vector{around.name, around.whole} : std::vector{last_fault}) {
        count(key, experience);
        if (records_.contains(key)) records_[key].dead_ends += 1;
      }
      break;
    }
    if (!events[at].is_operation()) {
      count(around.name, experience);
      count(around.whole, experience);
      continue;
    }
    // What fails under a fault says nothing of the operation itself.
    if (around.faults == 0) {
      count(around.name, experience);
      count(around.whole, experience);
      for (const uint64_t argument : around.arguments) count(argument, experience);
      points_.add(events[at].name, experience.points);
      if (experience.succeeded) recipes_.offer(std::span(events).first(at + 1), experiences);
    }
    note_sightings(events[at], experience);

    uint64_t result = mix(around.name, experience.outcome_shape);
    for (const std::string& call : experience.calls) result = mix(result, stable_hash(call));
    const auto story = std::span(events).first(at + 1);
    const bool met_fault = !experience.calls.empty() || !experience.succeeded;
    add_entry(mix(result, experience.calls.empty() ? 0 : mix(around.faults, around.last_cleared)), story);
    if (around.faults != 0 && met_fault) continue;
    if (experience.changed_state) add_entry(mix(1, experience.state_shape), story);
    if (experience.succeeded && !around.arguments.empty()) add_entry(mix(result, around.arguments.front()), story);
  }
}

void Knowledge::add_entry(uint64_t feature, std::span<const Event> events) {
  const auto found = entry_of_feature_.find(feature);
  if (found == entry_of_feature_.end()) {
    if (corpus_events_ + events.size() > most_corpus_events) return;
    entry_of_feature_.emplace(feature, corpus_.size());
    corpus_.push_back({feature, Events(events.begin(), events.end())});
    corpus_events_ += events.size();
    return;
  }
  Entry& entry = corpus_[found->second];
  ++entry.hits;
  if (events.size() >= entry.events.size()) return;
  corpus_events_ -= entry.events.size() - events.size();
  entry.events = Events(events.begin(), events.end());
}

void Knowledge::count(uint64_t key, const Experience& experience) {
  if (records_.size() >= most_records && !records_.contains(key)) return;
  Record& record = records_[key];
  record.tried += 1;
  record.succeeded += experience.succeeded ? 1 : 0;
  record.changed_state += experience.changed_state ? 1 : 0;
  for (const std::string& call : experience.calls) {
    std::string link = call.substr(0, call.find('\n'));
    if (std::ranges::count(record.links, link) == 0) record.links.push_back(std::move(link));
  }
}

// A try counts for less where it could show little: the call never came, or both operations were refused.
void Knowledge::count_junction(uint64_t key, std::span<const Event> events, std::span<const Experience> experiences) {
  constexpr double worth_of_a_poor_try = 0.35;
  if (records_.size() >= most_records && !records_.contains(key)) return;
  const std::optional<Overlap>& overlap = events[0].overlap;
  const bool has_missed = !experiences[1].was_disturbed && (!overlap || overlap->hold);
  const bool is_poor = has_missed || (overlap && !experiences[0].succeeded && !experiences[1].succeeded);
  records_[key].tried += is_poor ? worth_of_a_poor_try : 1;
  records_[key_of_junctions(events[overlap ? 0 : 1].name)].tried += 1;
  if (overlap && overlap->hold)
    records_[key_of_hold(events[0].name, *overlap->hold)].tried += has_missed ? worth_of_a_poor_try : 1;
}

void Knowledge::note_sightings(const Event& event, const Experience& experience) {
  for (const auto& [key, value] : experience.sightings) {
    auto& by_key = sightings_.at(value.is_number() ? 1 : 0);
    // An echo of the story's own argument is no news.
    if ((by_key.size() == most_sighted_keys && !by_key.contains(key)) || member(event.args, key) != nullptr) continue;
    Sightings& sightings = by_key[key];
    ++sightings.seen;
    if (sightings.values.size() < most_values_for_key && std::ranges::count(sightings.values, value) == 0) {
      sightings.values.push_back(value);
    }
  }
}

const Knowledge::Record& Knowledge::record(uint64_t key) const {
  static const Record none;
  const auto found = records_.find(key);
  return found == records_.end() ? none : found->second;
}

const Knowledge::Entry* Knowledge::choose_entry(Dice& dice) const {
  constexpr int contenders = 3;
  const Entry* rarest = nullptr;
  for (int round = 0; round < contenders && !corpus_.empty(); ++round) {
    const Entry& entry = dice.one_of(corpus_);
    if (rarest == nullptr || entry.hits < rarest->hits) rarest = &entry;
  }
  return rarest;
}

const Json* Knowledge::choose_sighting(bool number, Dice& dice) const {
  const auto& by_key = sightings_.at(number ? 1 : 0);
  std::vector<double> weights;
  for (const auto& [key, sightings] : by_key) {
    const bool only_zero = sightings.values.size() == 1 && sightings.values.front() == 0;
    weights.push_back(only_zero ? 0.05 : std::pow(static_cast<double>(sightings.values.size()), -1.5));
  }
  const size_t chosen = dice.weighted(weights);
  if (chosen == weights.size()) return nullptr;
  return &dice.one_of(std::next(by_key.begin(), static_cast<ptrdiff_t>(chosen))->second.values);
}

}  // namespace ordeal
