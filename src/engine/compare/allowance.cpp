#include "compare/allowance.hpp"

#include "changes/extra_items.hpp"

#include <fmt/format.h>

#include "compare/shapes.hpp"
#include "compare/text_parts.hpp"
#include "core/json_text.hpp"
#include "report/wording.hpp"

namespace ordeal {
namespace {

bool is_wholly_id_label(const Json& value) {
  return value.is_string() && string_of(value).starts_with('<') && find_id(string_of(value)) == string_of(value);
}

bool are_all_excused(const std::vector<Deviation>& deviations) {
  return std::ranges::all_of(deviations, &Deviation::is_excused);
}

}  // namespace

Json column_of(const Json& items, const std::string& key) {
  Json column = Json::array();
  for (const Json& item : items) column.push_back(member_or_null(item, key));
  return column;
}

std::string EnvelopeCheck::hold(Deviation& deviation, const RuleCursor& rules, bool commit) {
  if (deviation.aspect == Envelope::of_value) {
    deviation.part = string_of(lens_.mask_for_envelope(deviation.part));
    for (const Role role : both_roles) {
      if (deviation.values[role]) deviation.values[role] = lens_.mask_for_envelope(*deviation.values[role]);
    }
  }
  std::string why;
  rules.for_each(Rule::Action::varies, [&](const Rule& rule) {
    const Envelope& envelope = *rule.envelope;
    if (deviation.is_excused || envelope.aspect() != deviation.aspect || envelope.part != deviation.part) return;
    deviation.rule = &rule;
    ValuePair values = deviation.values;
    const auto& [mine, theirs] = deviation.values;
    // What has been shown holds a label in place of a token that is paired.
    const bool is_label = envelope.paired && mine && is_wholly_id_label(*mine);
    if (is_label) values.old_side = theirs;
    why = is_label && theirs && is_wholly_id_label(*theirs) ? "" : why_outside(envelope, values, clocks_, against_);
    if (why.empty() && envelope.kind == Envelope::Kind::length && !std::ranges::all_of(both_roles, [&](Role role) {
          return shape_covers(envelope.items, deviation.details[role]);
        }))
      why = "its items have another shape";
    const auto is_token = [&](Role role) { return values[role] && !is_listed(envelope.one_of, *values[role]); };
    if (why.empty() && envelope.paired && std::ranges::all_of(both_roles, is_token) &&
        !lens_.aliases.pair(to_plain_text(*mine), to_plain_text(*theirs), commit)) {
      deviation.is_mispaired = true;
      why = lens_.aliases.is_paired(Role::old_side, to_plain_text(*mine)) ? "it is not the one that old gives again"
                                                                          : "new gives one again where old's is fresh";
    }
    deviation.is_excused = why.empty();
  });
  return why;
}

Allowance EnvelopeCheck::conclude(Allowance allowance, const RuleCursor& rules, bool commit) {
  for (Deviation& deviation : allowance.deviations) deviation.is_after_fork = lens_.has_forked;
  if (are_all_excused(allowance.deviations)) {
    allowance.kind = Allowance::Kind::within;
    if (commit && std::ranges::any_of(allowance.deviations, &Deviation::forks)) lens_.has_forked = true;
    return allowance;
  }
  const Rule* rest = lens_.has_forked ? rules.find_envelope(Envelope::Kind::consequence) : nullptr;
  if (rest != nullptr) {
    allowance.kind = Allowance::Kind::within;
  } else if (rest = rules.find_envelope(Envelope::Kind::unknown); rest != nullptr) {
    const std::optional<Json>& old_value = allowance.deviations.front().values.old_side;
    if (old_value && is_listed(rest->envelope->steady, *old_value)) return allowance;
    allowance.kind = Allowance::Kind::unjudged;
  }
  for (Deviation& deviation : allowance.deviations) {
    if (rest == nullptr || deviation.is_excused) continue;
    deviation.rule = rest;
    deviation.is_excused = true;
  }
  return allowance;
}

Deviation EnvelopeCheck::compare_lengths(Pair lists, const RuleCursor& rules) const {
  Deviation deviation{.aspect = Envelope::Kind::length};
  for (const Role role : both_roles) {
    deviation.values[role] = lists[role]->size();
    deviation.details[role] = shape_of_value(lens_.show(role, *lists[role], rules));
  }
  return deviation;
}

Allowance EnvelopeCheck::of_texts(Pair texts, const RuleCursor& rules, bool commit) {
  PerSide<Lens::Text> read;
  for (const Role role : both_roles) read[role] = lens_.read_for_envelope(role, string_of(*texts[role]), rules);
  const auto is_supplied = [&](const std::string& text) { return lens_.is_supplied(text); };
  const auto is_chosen = [&](Role role) { return is_supplied(string_of(*texts[role])); };

  Deviation whole{.values = {Json(read.old_side.skeleton), Json(read.new_side.skeleton)},
                  .forks = std::ranges::all_of(both_roles, is_chosen)};
  for (const Role role : both_roles) {
    if (is_wholly_id_label(*texts[role])) whole.values[role] = *texts[role];
  }
  const bool has_labels = is_wholly_id_label(*texts.old_side);
  if (!has_labels && !std::ranges::equal(read.old_side.ids, read.new_side.ids, [&](auto& mine, auto& theirs) {
        return lens_.aliases.pair(mine, theirs, commit);
      })) {
    whole.is_mispaired = read.old_side.ids.size() == read.new_side.ids.size();
    if (whole.is_mispaired) return {.deviations = {std::move(whole)}};
  }
  Allowance allowance{.why_not = hold(whole, rules, commit)};
  auto parts = whole.is_excused || whole.forks
                   ? std::nullopt
                   : differing_parts({read.old_side.skeleton, read.new_side.skeleton}, is_supplied);
  // A token that a rule takes whole may fall into parts by chance.
  if (!parts || parts->empty() || (parts->size() == 1 && parts->front().name.empty()) || whole.is_mispaired) {
    allowance.deviations.push_back(std::move(whole));
    return allowance;
  }
  std::string why_not;
  for (TextPart& part : *parts) {
    Deviation& deviation = allowance.deviations.emplace_back(
        Deviation{.part = part.name, .values = {std::move(part.values.old_side), std::move(part.values.new_side)}});
    std::string why = hold(deviation, rules, commit);
    const bool is_in_jwt = part.name.starts_with("JWT ");
    if (!deviation.is_excused && why.empty() && is_in_jwt)
      why =
          fmt::format("{}, where old has {}", to_text(*deviation.values.new_side), to_text(*deviation.values.old_side));
    if (why_not.empty() && !why.empty()) why_not = is_in_jwt ? fmt::format("{}: {}", part.name, why) : why;
  }
  if (!why_not.empty()) allowance.why_not = std::move(why_not);
  return allowance;
}

Allowance EnvelopeCheck::of_values(Pair values, const RuleCursor& rules, bool commit) {
  const auto are = [&](Json::value_t type) {
    return std::ranges::all_of(both_roles,
                               [&](Role role) { return values[role] != nullptr && values[role]->type() == type; });
  };
  if (are(Json::value_t::string)) return conclude(of_texts(values, rules, commit), rules, commit);
  Deviation deviation = are(Json::value_t::array) ? compare_lengths(values, rules) : Deviation();
  for (const Role role : both_roles) {
    if (values[role] == nullptr || deviation.aspect == Envelope::Kind::length) continue;
    deviation.values[role] = lens_.show_for_envelope(role, *values[role], rules);
  }
  Allowance allowance{.why_not = hold(deviation, rules, commit)};
  allowance.deviations.push_back(std::move(deviation));
  return conclude(std::move(allowance), rules, commit);
}

Allowance EnvelopeCheck::of_kinds(const PerSide<std::string>& kinds, const RuleCursor& rules, bool commit) {
  Deviation deviation{.aspect = Envelope::Kind::kinds,
                      .values = {Json(kinds.old_side), Json(kinds.new_side)},
                      .forks = !is_success_kind(kinds.old_side) || !is_success_kind(kinds.new_side)};
  Allowance allowance{.why_not = hold(deviation, rules, commit)};
  allowance.deviations.push_back(std::move(deviation));
  allowance = conclude(std::move(allowance), rules, commit);
  // That a value cannot be judged does not go for a failure in its place.
  if (allowance.kind == Allowance::Kind::unjudged) allowance = {.deviations = {allowance.deviations.front()}};
  allowance.deviations.front().is_excused = allowance.kind == Allowance::Kind::within;
  return allowance;
}

const Rule* EnvelopeCheck::rule_for_order(Pair lists, const RuleCursor& rules) const {
  const Rule* rule = rules.find_envelope(Envelope::Kind::order);
  if (rule == nullptr || (rule->envelope->steady.empty() && rule->envelope->sorted_by.empty())) return rule;
  PerSide<Json> items;
  for (const Role role : both_roles) items[role] = lens_.items_in_order(role, *lists[role], rules);
  const auto is_in_step = [&](const std::string& key) {
    return same_value(column_of(items.old_side, key), column_of(items.new_side, key));
  };
  const bool applies =
      !is_listed(rule->envelope->steady, items.old_side) && std::ranges::all_of(rule->envelope->sorted_by, is_in_step);
  return applies ? rule : nullptr;
}

std::optional<PerSide<Json>> EnvelopeCheck::without_background(Pair calls, const RuleCursor& rules,
                                                               Allowance& allowance) const {
  const Rule* rule = rules.find_envelope(Envelope::Kind::background);
  if (rule == nullptr) return std::nullopt;
  PerSide<Json> routes{Json::array(), Json::array()};
  PerSide<Json> rest{Json::array(), Json::array()};
  for (const Role role : both_roles) {
    for (const Json& call : *calls[role]) {
      routes[role].push_back(lens_.show(role, route_of_call(call), {}));
      if (!is_listed(rule->envelope->one_of, routes[role].back())) rest[role].push_back(call);
    }
  }
  if (same_value(routes.old_side, routes.new_side)) return std::nullopt;
  const PerSide<size_t> counts{calls.old_side->size() - rest.old_side.size(),
                               calls.new_side->size() - rest.new_side.size()};
  // In a long wait both must have made about as many. Two runs do not wait equally long.
  constexpr size_t by_chance = 2;
  const auto [fewer, more] = std::minmax(counts.old_side, counts.new_side);
  if (against_ == Against::new_side && more > 2 * fewer + by_chance) {
    allowance.why_not =
        fmt::format("{} in the background, where old makes {}", count_of(counts.new_side, "call"), counts.old_side);
    return std::nullopt;
  }
  if (more == 0 || is_listed(rule->envelope->steady, counts.old_side)) return std::nullopt;
  allowance.deviations.push_back({.aspect = Envelope::Kind::background,
                                  .values = {Json(counts.old_side), Json(counts.new_side)},
                                  .rule = rule,
                                  .is_excused = true});
  return rest;
}

}  // namespace ordeal
