#include "search/knowledge.hpp"

#include <cmath>
#include <mutex>

#include "core/bytes.hpp"
#include "core/json_text.hpp"
#include "search/tuning.hpp"

namespace ordeal {
namespace {

// A run may last all night, so everything here has a ceiling.
constexpr size_t most_records = 100'000;
constexpr size_t most_sighted_keys = 200;
constexpr size_t most_values_for_key = 16;

}  // namespace

double Knowledge::Record::promise() const {
  return std::max(tuning::operations::least_promise,
                  1 - tuning::operations::cost_of_a_dead_end * dead_ends / (tried + 2));
}

uint64_t key_of_hold(const std::string& operation, const Hold& hold) {
  return stable_hash(hold.describe(), stable_hash(operation));
}

uint64_t key_of_junctions(const std::string& operation) { return stable_hash("junctions", stable_hash(operation)); }

uint64_t key_of_copies(const std::string& operation) { return stable_hash("copies", stable_hash(operation)); }

bool is_same_request(const Event& one, const Event& other) {
  return one.name == other.name && one.user == other.user && same_value(one.args, other.args);
}

uint64_t key_of_mutation(const std::string& operation, const Mutation& mutation) {
  // The two ends of a range are two mutations. Any other value is chance.
  const bool has_own_value = mutation.kind == Mutation::Kind::set || mutation.kind == Mutation::Kind::resize;
  return stable_hash(
      has_own_value ? mutation.phrase()
                    : mutation.label() + std::string(type_name(mutation.is_of_argument() ? mutation.value : Json())),
      stable_hash(operation));
}

void Knowledge::learn(const Events& events, const std::vector<EventContext>& contexts,
                      const std::vector<Experience>& experiences, bool hit_known) {
  const std::unique_lock writing(mutex_);
  const size_t known = std::min({events.size(), contexts.size(), experiences.size()});
  for (const EventContext& around : std::span(contexts).first(known)) {
    for (const uint64_t venture : around.ventures) records_[venture].tried += 1;
  }
  uint64_t last_fault = 0;
  for (size_t at = 0; at < known; ++at) {
    const Event& event = events[at];
    const EventContext& around = contexts[at];
    const Experience& experience = experiences[at];
    if (experience.skipped) continue;
    if (event.kind == Event::Kind::fault && around.junction == 0) last_fault = around.whole;
    // What happens at a junction, or to a mutated request, says nothing of the operations themselves.
    if (around.junction != 0) {
      if (at + 1 < known)
        count_junction(around.junction, std::span(events).subspan(at), std::span(experiences).subspan(at));
      ++at;
    } else if (hit_known && at + 1 == events.size()) {
      count_dead_end(event, around, experience, last_fault);
    } else if (event.mutation) {
      for (const std::string& name : {event.name, std::string()})
        count(key_of_mutation(name, *event.mutation), experience);
    } else if (event.is_operation()) {
      learn_operation(std::span(events).first(at + 1), around, experiences);
    } else {
      count(around.name, experience);
      count(around.whole, experience);
    }
  }
}

void Knowledge::count_dead_end(const Event& event, const EventContext& around, const Experience& experience,
                               uint64_t last_fault) {
  // A restart that parts the sides is the doing of the fault that it clears.
  const std::vector<uint64_t> keys = event.mutation         ? std::vector{key_of_mutation(event.name, *event.mutation)}
                                     : event.is_operation() ? std::vector{around.name, around.whole}
                                                            : std::vector{last_fault};
  for (const uint64_t key : keys) {
    count(key, experience);
    if (records_.contains(key)) records_[key].dead_ends += 1;
  }
}

void Knowledge::learn_operation(std::span<const Event> events, const EventContext& around,
                                std::span<const Experience> experiences) {
  const Event& event = events.back();
  const Experience& experience = experiences[events.size() - 1];
  uint64_t result = mix(around.name, experience.outcome_shape);
  for (const std::string& call : experience.calls) result = mix(result, stable_hash(call));
  // What fails under a fault says nothing of the operation itself.
  if (around.faults == 0) {
    count(around.name, experience);
    count(around.whole, experience);
    count(around.choices, experience);
    for (const uint64_t argument : around.arguments) count(argument, experience);
    points_.add(event.name, around.choices, experience.points);
    for (const std::string& message : experience.refusal) dictionary_.add_refusal(message);
    if (experience.succeeded) {
      recipes_.offer(events, experiences);
      landmarks_.offer(result, events, experiences);
    }
  }
  note_sightings(event, experience);

  corpus_.add(mix(result, experience.calls.empty() ? 0 : mix(around.faults, around.last_cleared)), events);
}

void Knowledge::study_source(const Plan& plan) {
  const std::unique_lock writing(mutex_);
  dictionary_.add_source(plan);
}

void Knowledge::study_constraints(const std::vector<std::string>& constraints) {
  const std::unique_lock writing(mutex_);
  for (const std::string& sql : constraints) dictionary_.add_constraint(sql);
}

void Knowledge::add_seed(const Events& events) {
  const std::unique_lock writing(mutex_);
  if (!events.empty()) seeds_.push_back(events);
  for (const Event& event : events) {
    dictionary_.add_values(event);
    if (event.is_operation()) operations_in_seeds_.insert(event.name);
  }
}

bool Knowledge::only_reads(const std::string& operation) const {
  const Record& own = record(stable_hash(operation));
  return own.succeeded > 0 && own.changed_state < tuning::operations::share_of_chance_changes * own.succeeded;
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
  using tuning::junctions::worth_of_a_poor_try;
  if (records_.size() >= most_records && !records_.contains(key)) return;
  const std::optional<Overlap>& overlap = events[0].overlap;
  const bool has_missed = !experiences[1].was_disturbed && (!overlap || overlap->hold);
  const bool is_poor = has_missed || (overlap && !experiences[0].succeeded && !experiences[1].succeeded);
  records_[key].tried += is_poor ? worth_of_a_poor_try : 1;
  records_[key_of_junctions(events[overlap ? 0 : 1].name)].tried += 1;
  if (!overlap) records_[stable_hash(events[0].name)].tried += 1;
  if (overlap && is_same_request(events[0], events[1]))
    records_[key_of_copies(events[0].name)].tried += is_poor ? worth_of_a_poor_try : 1;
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

const Json* Knowledge::choose_sighting(bool number, Dice& dice) const {
  const auto& by_key = sightings_.at(number ? 1 : 0);
  std::vector<double> weights;
  for (const auto& [key, sightings] : by_key) {
    const bool only_zero = sightings.values.size() == 1 && sightings.values.front() == 0;
    weights.push_back(only_zero
                          ? tuning::values::weight_of_only_zero
                          : std::pow(static_cast<double>(sightings.values.size()), tuning::values::power_of_variety));
  }
  const size_t chosen = dice.weighted(weights);
  if (chosen == weights.size()) return nullptr;
  return &dice.one_of(std::next(by_key.begin(), static_cast<ptrdiff_t>(chosen))->second.values);
}

}  // namespace ordeal
