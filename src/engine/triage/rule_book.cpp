#include "triage/rule_book.hpp"

#include <bit>

#include "core/json_text.hpp"

namespace ordeal {
namespace {

bool holds_rule(const Json& rules, const Json& rule) {
  return std::ranges::any_of(rules, [&](const Json& held) { return same_value(held, rule); });
}

}  // namespace

RuleBook::RuleBook(const Plan& plan, std::vector<AcceptedFinding> accepted, Ledger& ledger)
    : plan_(plan), ledger_(ledger), accepted_(std::move(accepted)) {
  for (const AcceptRule& rule : plan.accept) ledger.add_acceptance({acceptance_id(rule), rule.why});
  for (const AcceptedFinding& finding : accepted_) {
    ledger.add_acceptance({.id = finding.id, .why = finding.why, .stale = !finding.story});
    if (finding.story) add_finding(finding.id, *finding.story, true);
  }
}

PlayOptions RuleBook::options_for(const Story& story) const {
  return {.learned = story.compare.empty() ? compiled_ : std::make_shared<Rules>(rules_from_json(rules_for(story))),
          .known = known_};
}

Json RuleBook::rules_for(const Story& story) const {
  Json rules = story.compare;
  for (const Json& rule : learned_) {
    if (!holds_rule(story.compare, rule)) rules.push_back(rule);
  }
  return rules;
}

Json RuleBook::rules_needed_by(const Story& story) const {
  Json needed = Json::array();
  for (const Json& rule : rules_for(story)) {
    const Json& names = member_or_null(rule, "in");
    const auto is_named = [&](const Event& event) {
      return std::find(names.begin(), names.end(), event.name) != names.end();
    };
    if (names.empty() || std::ranges::any_of(story.events, is_named) || std::ranges::any_of(plan_.setup, is_named))
      needed.push_back(rule);
  }
  return needed;
}

void RuleBook::learn(const Json& rules) {
  const size_t before = learned_.size();
  for (const Json& rule : rules) {
    if (holds_rule(learned_, rule)) continue;
    learned_.push_back(rule);
    ledger_.add_learned_rule(rule);
  }
  if (learned_.size() == before) return;
  compiled_ = std::make_shared<Rules>(rules_from_json(learned_));
  lessons_.clear();
}

bool RuleBook::has_rule_for(const Mismatch& mismatch) const {
  return std::ranges::any_of(*compiled_, [&](const Rule& rule) {
    const auto names_its_event = [&](const std::string& name) {
      return std::ranges::count(std::array{"op", "fault", "clear"}, Json(name),
                                [&](const char* key) { return member_or_null(mismatch.event, key); }) > 0;
    };
    return rule.where.at.covers(mismatch.path) &&
           (rule.where.in.empty() || std::ranges::any_of(rule.where.in, names_its_event));
  });
}

void RuleBook::add_known(KnownDifferences differences) {
  // Stories in flight hold the old list, so it is replaced, not changed.
  auto all = std::make_shared<KnownDifferences>(*known_);
  std::ranges::move(differences, std::back_inserter(*all));
  known_ = std::move(all);
}

void RuleBook::add_finding(const std::string& id, const Story& story, bool accepted) {
  // What takes earlier stories to show is not brought about by this one's events, but for the last.
  const bool is_from_history = !story.earlier.empty() && !story.events.empty() && !accepted;
  const Events shape = is_from_history ? Events{story.events.back()} : story.events;
  KnownDifferences differences{{id, mismatch_from_json(story.mismatch).signature, shape, accepted}};
  const auto add_all = [&](const char* key) {
    for (const Json& signature : member_or_null(story.mismatch, key))
      differences.push_back({id, Signature::from_text(to_plain_text(signature)), shape, accepted});
  };
  add_all("with");
  // These are only listed with the finding. Whoever accepts one header has not accepted the others.
  if (!accepted) add_all("beside");
  add_known(std::move(differences));
}

bool RuleBook::is_worth_learning(const Signature& signature) {
  constexpr size_t always_tried = 2;
  constexpr size_t first_retry = 8;
  const size_t failures = lessons_[signature]++;
  return failures < always_tried || (failures >= first_retry && std::has_single_bit(failures));
}

}  // namespace ordeal
