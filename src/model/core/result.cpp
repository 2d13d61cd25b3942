#include "core/result.hpp"

#include <fmt/format.h>

namespace ordeal {
namespace {

void add_uses(std::map<std::string, Tally::Use>& sums, const std::map<std::string, Tally::Use>& more) {
  for (const auto& [name, use] : more) {
    Tally::Use& sum = sums[name];
    sum.tried += use.tried;
    sum.worked += use.worked;
    if (sum.sample.is_null()) sum.sample = use.sample;
  }
}

}  // namespace

std::string Finding::group() const {
  if (faults.empty()) return mismatch.general_path;
  return fmt::format("{} with {}", mismatch.general_path, fmt::join(faults, ", "));
}

void Tally::add(const Tally& other) {
  stories += other.stories;
  events += other.events;
  skipped += other.skipped;
  checked.insert(other.checked.begin(), other.checked.end());
  add_uses(operations, other.operations);
  add_uses(faults, other.faults);
  add_uses(probes, other.probes);
  for (const auto& [goal, hits] : other.goals) goals[goal] += hits;
  for (const auto& [operation, row] : other.grid) {
    for (const auto& [fault, count] : row) grid[operation][fault] += count;
  }
}

std::vector<std::string> Tally::idle() const {
  std::vector<std::string> names;
  for (const auto* uses : {&operations, &faults}) {
    for (const auto& [name, use] : *uses) {
      if (use.worked == 0) names.push_back(name);
    }
  }
  return names;
}

std::vector<std::string> Tally::missing() const {
  std::vector<std::string> names;
  for (const auto& [goal, hits] : goals) {
    if (hits == 0) names.push_back(goal);
  }
  return names;
}

Status Result::status() const {
  if (!findings.empty()) return Status::divergent;
  return doubts.empty() ? Status::no_divergence_observed : Status::inconclusive;
}

const char* Result::verdict_on(Contract contract) const {
  // A difference that is only listed beside another is still no match. After a fault, all of them are `recovery`'s.
  const auto breaks_it = [&](const Finding& finding) {
    return finding.contract == contract || (finding.contract != Contract::recovery &&
                                            std::ranges::count(finding.also, contract, &Mismatch::observed_in) > 0);
  };
  if (std::ranges::any_of(findings, breaks_it)) return "diverged";
  return tally.checked.contains(contract) ? "matched" : "not_checked";
}

int Result::exit_code() const {
  if (status() == Status::divergent) return 1;
  if (status() == Status::inconclusive) return 3;
  // One shard sees only a part of the stories, so `report` judges the goals over all of them.
  const bool goal_missed = !tally.missing().empty() && (!shard || shard->count == 1);
  return goal_missed || (performance && !performance->within_budget) ? 4 : 0;
}

const char* status_name(Status status) {
  constexpr std::array<const char*, 3> names{"no_divergence_observed", "divergent", "inconclusive"};
  return names.at(static_cast<size_t>(status));
}

}  // namespace ordeal
