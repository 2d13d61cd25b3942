#pragma once

#include <unordered_set>

#include "compare/comparer.hpp"
#include "core/result.hpp"
#include "judge/excuses.hpp"

namespace ordeal {

// A difference that passed as noise, on the strength of what old has done elsewhere.
struct NoiseClaim {
  std::string place;  // the envelope's name; for UUIDs, their path
  bool is_of_uuids = false;
  bool is_of_choice = false;
  PerSide<std::string> values;
  std::string situation;                   // only of a choice, whose values are counted in each one apart
  std::vector<std::string> circumstances;  // the event, the world, each kind of argument, and so on
  size_t step = 0;                         // of the story
};

// Keeps what the rules, the envelopes and the acceptances let pass in one story.
class ExcuseLog {
 public:
  ExcuseLog(const Plan& plan, const Json& vars) : plan_(plan), vars_(vars) {}

  // What `comparer` has just excused in that step.
  void add_step(const Step& step, const Comparer& comparer);
  void add_skipped_after_fork(const Mismatch& mismatch);
  // It keeps acceptances and consequences. Findings are listed as such.
  void add_excuse(const Excuse& excuse);

  const Excusals& excusals() const { return excusals_; }
  const std::vector<NoiseClaim>& claims() const { return claims_; }

 private:
  void count(Excusal& excusal, const std::string& event, const Path& path, const ValuePair& values) const;
  void count_built_in(const std::shared_ptr<const Json>& rule, const Mismatch& mismatch);
  void add_claim(const Step& step, const Lens& lens, const Deviation& deviation);

  const Plan& plan_;
  const Json& vars_;
  Excusals excusals_;
  std::vector<NoiseClaim> claims_;
  std::unordered_set<uint64_t> claimed_;
};

}  // namespace ordeal
