#include "judge/excuse_log.hpp"

#include <fmt/format.h>

#include "compare/signature.hpp"
#include "compare/situation.hpp"
#include "core/abridge.hpp"
#include "core/bytes.hpp"
#include "core/json_text.hpp"

namespace ordeal {

void ExcuseLog::count(Excusal& excusal, const std::string& event, const Path& path, const ValuePair& values) const {
  constexpr size_t most_bytes_of_example = 200;
  ++excusal.count;
  if (excusal.has_enough_examples()) return;
  Json example{{"event", event}, {"path", apply_masks(format_path(path), plan_.secrets)}};
  for (const Role role : both_roles) {
    if (values[role])
      example[role_name(role)] = abridge(apply_masks(*values[role], plan_.secrets), most_bytes_of_example);
  }
  excusal.add_example(std::move(example));
}

void ExcuseLog::add_step(const Step& step, const Comparer& comparer) {
  static const auto uuid_rule = std::make_shared<const Json>("random UUIDs are paired");
  for (const Deviation& deviation : comparer.excused()) {
    const Rule* rule = deviation.rule;
    Excusal& excusal = excusals_[rule != nullptr ? rule->name : string_of(*uuid_rule)];
    excusal.by = rule == nullptr || rule->is_built_in ? "built in" : rule->envelope ? "envelope" : "rule";
    excusal.rule = rule != nullptr ? rule->source : uuid_rule;
    count(excusal, step.event.signature_name(), deviation.path, deviation.values);
    // A time near now speaks for itself.
    const bool is_claim = rule == nullptr || (rule->envelope && rule->envelope->kind != Envelope::Kind::time &&
                                              rule->envelope->kind != Envelope::Kind::consequence);
    if (is_claim) add_claim(step, comparer.lens(), deviation);
  }
}

void ExcuseLog::add_claim(const Step& step, const Lens& lens, const Deviation& deviation) {
  constexpr size_t most_claims = 5000;
  constexpr size_t items_of_record = 8;
  if (claims_.size() == most_claims || step.is_unrepeatable) return;
  NoiseClaim claim{.is_of_uuids = deviation.is_uuid};
  claim.step = step.number;
  for (const Role role : both_roles)
    claim.values[role] = deviation.values[role] ? to_plain_text(*deviation.values[role]) : "";
  // State shows the same pair after every later event, which has had no part in it.
  const bool is_state = deviation.path.front() == PathStep("state");
  const std::string identity =
      fmt::format("{}\n{}\n{}\n{}", deviation.is_uuid ? "" : deviation.rule->name, claim.values.old_side,
                  claim.values.new_side, is_state ? "" : to_text(event_to_json(step.event)));
  if (!claimed_.insert(stable_hash(identity)).second) return;
  claim.place = deviation.is_uuid ? generalise_path(plan_, lens, deviation.path) : deviation.rule->name;
  claim.is_of_choice = !deviation.is_uuid && !deviation.rule->envelope->one_of.empty();

  const StepSituation situation(plan_, step, vars_);
  const std::string event = step.event.signature_name();
  if (claim.is_of_choice) claim.situation = situation.text(is_state);
  claim.circumstances = situation.world;
  claim.circumstances.push_back(fmt::format("{} gives {}", event, step.observations.old_side.outcome.kind()));
  for (const std::string& other : situation.others) claim.circumstances.push_back(fmt::format("{} {}", event, other));
  if (const auto* index = std::get_if<size_t>(&deviation.path.back()); index != nullptr && *index < items_of_record)
    claim.circumstances.push_back(fmt::format("item {}", *index));
  claims_.push_back(std::move(claim));
}

void ExcuseLog::count_built_in(const std::shared_ptr<const Json>& rule, const Mismatch& mismatch) {
  Excusal& excusal = excusals_.try_emplace(string_of(*rule), Excusal{"built in", rule}).first->second;
  count(excusal, mismatch.signature.event(), mismatch.path, mismatch.values);
}

void ExcuseLog::add_skipped_after_fork(const Mismatch& mismatch) {
  static const auto rule =
      std::make_shared<const Json>("an operation is skipped if chance has left one side nothing to refer to");
  count_built_in(rule, mismatch);
}

void ExcuseLog::add_excuse(const Excuse& excuse) {
  static const auto rule = std::make_shared<const Json>("what follows from a known difference in state is no finding");
  if (excuse.is_consequence()) count_built_in(rule, excuse.mismatch);
  if (!excuse.is_acceptance()) return;
  Excusal& excusal = excusals_[acceptance_name(excuse.id, excuse.why)];
  excusal.by = "acceptance";
  count(excusal, excuse.mismatch.signature.event(), excuse.mismatch.path, excuse.mismatch.values);
}

}  // namespace ordeal
