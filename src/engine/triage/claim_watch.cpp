#include "triage/claim_watch.hpp"

#include <bit>

#include "core/bytes.hpp"

namespace ordeal {

bool ClaimWatch::is_lopsided(Record& record, const NoiseClaim& claim, Role role) {
  constexpr size_t most_values = 2000;
  constexpr size_t times_as_often = 4;
  if (record.stories.size() > most_values)
    std::erase_if(record.stories, [](const auto& one) { return one.second.old_side + one.second.new_side == 1; });
  PerSide<size_t>& stories = record.stories[stable_hash(claim.values[role], stable_hash(claim.situation))];
  const size_t count = ++stories[role];
  // What a process draws once at its start comes up in story after story, so each alarm makes the next one rarer.
  return count >= (claim.is_of_uuids ? 2 : times_as_often) && std::has_single_bit(count) &&
         count >= times_as_often * stories[other_role(role)] && std::has_single_bit(++record.alarms);
}

ClaimWatch::Questions ClaimWatch::take(const std::vector<NoiseClaim>& claims, const EnvelopeBook& book) {
  Questions questions;
  std::set<std::tuple<std::string_view, Role, std::string_view, std::string_view>> counted;
  for (const NoiseClaim& claim : claims) {
    // One that the plan or the story holds is taken at its word.
    if (!claim.is_of_uuids && book.find(claim.place) == nullptr) continue;
    Record& record = records_[claim.place];
    bool is_question = false;
    for (const std::string& circumstance : claim.circumstances)
      is_question |= record.circumstances.insert(circumstance).second;
    for (const Role role : both_roles) {
      const bool is_first = counted.emplace(claim.place, role, claim.values[role], claim.situation).second;
      if (!is_first || !is_lopsided(record, claim, role)) continue;
      is_question = true;
      questions.about_rates |= claim.is_of_choice && role == Role::new_side;
    }
    if (is_question) questions.last_step = std::max(questions.last_step, claim.step);
    if (is_question && claim.is_of_uuids) questions.uuids.push_back(claim);
    questions.about_envelopes |= is_question && !claim.is_of_uuids;
  }
  return questions;
}

}  // namespace ordeal
