#include "envelopes/envelope_book.hpp"

namespace ordeal {
namespace {

// An earlier run has seen more of old than these few runs have, but it may have been another old. So its bounds count
// only if they are not far from today's.
bool widen_by_stored(Envelope& envelope, const Envelope& stored) {
  constexpr double most_times_as_wide = 10;
  const bool is_amount = envelope.kind == Envelope::Kind::number || envelope.kind == Envelope::Kind::length;
  if (envelope.kind != stored.kind || !is_amount) return false;
  if (envelope.within && stored.within && *stored.within <= most_times_as_wide * *envelope.within) {
    envelope.within = std::max(envelope.within, stored.within);
    return true;
  }
  if (!envelope.range || !stored.range ||
      (envelope.range->from > 0 && stored.range->from < envelope.range->from / most_times_as_wide))
    return false;
  const Range both = envelope.range->with(*stored.range);
  if (both.to - both.from > most_times_as_wide * (envelope.range->to - envelope.range->from)) return false;
  envelope.range = both;
  return true;
}

}  // namespace

Json envelope_rule(const Place& place, const Envelope& envelope) {
  Json rule = object_of("at", place.at);
  if (!place.event.empty()) append_member(rule, "in", Json::array({place.event}));
  append_member(rule, "varies", envelope_to_json(envelope));
  return rule;
}

const EnvelopeBook::Entry* EnvelopeBook::find(const std::string& name) const {
  const auto found = entries_.find(name);
  return found != entries_.end() && found->second.envelope ? &found->second : nullptr;
}

void EnvelopeBook::refit(Entry& entry) const {
  entry.envelope = entry.values.fit();
  const auto stored = stored_.find(entry.place.name());
  if (!entry.envelope || stored == stored_.end()) return;
  const Envelope& earlier = *stored->second.envelope;
  entry.is_recalled = widen_by_stored(*entry.envelope, earlier) ||
                      same_value(envelope_to_json(*entry.envelope), envelope_to_json(earlier));
}

Json EnvelopeBook::rules(Limits limits) const {
  Json rules = Json::array();
  for (const auto& [name, entry] : entries_) {
    if (!entry.envelope) continue;
    Envelope envelope = *entry.envelope;
    if (limits == Limits::with) {
      if (entry.limits.situations) envelope.situations.emplace(entry.situations.begin(), entry.situations.end());
      envelope.steady = entry.limits.steady;
      envelope.never = entry.limits.never;
      envelope.above = entry.limits.above;
      envelope.sorted_by = entry.limits.sorted_by;
    }
    if (limits == Limits::with && !entry.never_in.empty()) {
      for (const auto& [situation, never] : entry.never_in) {
        Envelope local = envelope;
        local.situations = std::vector{situation};
        local.never.insert(local.never.end(), never.begin(), never.end());
        rules.push_back(envelope_rule(entry.place, local));
      }
      envelope.situations.emplace();
      std::ranges::copy_if(
          entry.situations, std::back_inserter(*envelope.situations),
          [&, &entry = entry](const std::string& situation) { return !entry.never_in.contains(situation); });
    }
    rules.push_back(envelope_rule(entry.place, envelope));
  }
  for (const auto& [uuid, at] : constants_) rules.push_back({{"at", at}, {"constant", uuid}});
  return rules;
}

void EnvelopeBook::recall(const Rules& stored) {
  for (const Rule& rule : stored) {
    if (rule.envelope) stored_.emplace(rule.name, rule);
  }
}

Json EnvelopeBook::rules_to_keep() const {
  Json kept = Json::array();
  for (const auto& [name, entry] : entries_) {
    if (entry.envelope) kept.push_back(envelope_rule(entry.place, *entry.envelope));
  }
  for (const auto& [name, rule] : stored_) {
    if (find(name) == nullptr) kept.push_back(*rule.source);
  }
  return kept;
}

}  // namespace ordeal
