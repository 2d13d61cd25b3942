#include "compare/noise.hpp"

#include "compare/noise_text.hpp"
#include "compare/signature.hpp"
#include "core/json_text.hpp"

namespace ordeal {
namespace {

constexpr size_t most_rules_at_once = 40;

size_t count_leaves(const Json& value, const RuleCursor& cursor, std::string_view type) {
  if (cursor.find(Rule::Action::ignore) != nullptr) return type_name(value) == type ? 1 : 0;
  size_t count = 0;
  size_t index = 0;
  if (!value.is_structured() || !cursor.may_reach(Rule::Action::ignore)) return 0;
  for (auto item = value.begin(); item != value.end(); ++item) {
    count += count_leaves(*item, value.is_object() ? cursor.at_key(item.key()) : cursor.at_index(index++), type);
  }
  return count;
}

class Learner {
 public:
  Learner(const Plan& plan, Json learned, std::span<const Recording* const> runs)
      : plan_(plan), runs_(runs), lens_(plan, {}), rules_(std::move(learned)), variations_(measure(rules_)) {
    for (const Step& step : runs.front()->steps) lens_.supply(step.event.args);
  }

  // One more rule; null once what is left is not the kind of noise that a rule should hide.
  Json learn_one() {
    const Mismatch* first = nullptr;
    for (const auto& variations : variations_) {
      if (!variations.empty() && (first == nullptr || variations.front().position < first->position))
        first = &variations.front();
    }
    if (first == nullptr) return {};
    // Whatever differs after an event that stays unexplained may only follow from it, so only that event is tried.
    std::vector<Mismatch> here;
    std::set<std::string> places;
    for (const auto& variations : variations_) {
      std::ranges::copy_if(variations, std::back_inserter(here), [&](const Mismatch& variation) {
        return variation.position == first->position && places.insert(variation.general_path).second;
      });
    }
    for (const auto propose : {&Learner::for_time, &Learner::for_order}) {
      for (const Mismatch& variation : here) {
        if (Json rule = (this->*propose)(variation); !rule.is_null()) return rule;
      }
    }
    const bool forks = std::ranges::any_of(here, [&](const Mismatch& variation) { return !may_be_token(variation); });
    return forks ? Json() : for_token(here.front());
  }

 private:
  using Variations = std::vector<std::vector<Mismatch>>;  // for each pair of runs

  Variations measure(const Json& rules) const {
    const Rules compiled = rules_from_json(rules);
    Variations variations;
    for (size_t second = runs_.size() - 1; second > 0; --second) {
      for (size_t first = 0; first < second; ++first)
        variations.push_back(find_variations(plan_, compiled, *runs_[first], *runs_[second], Lens::Purpose::learning));
    }
    return variations;
  }

  static size_t count_at(const Variations& variations, const Mismatch& like) {
    size_t count = 0;
    for (const auto& pair : variations) {
      count += static_cast<size_t>(std::ranges::count_if(pair, [&](const Mismatch& variation) {
        return variation.position == like.position && variation.general_path == like.general_path;
      }));
    }
    return count;
  }

  Json rule_at(const Mismatch& variation, const std::string& path) const {
    Json rule = object_of("at", path);
    const std::string& event = runs_.front()->steps[variation.position].event.name;
    const bool belongs_to_event =
        variation.observed_in() == Contract::outcome || variation.observed_in() == Contract::effects;
    if (belongs_to_event && !event.empty()) rule["in"] = Json::array({event});
    return rule;
  }

  // Keeps the rule if it removes that variation: all of it, or with `partly`, some.
  Json adopt(Json rule, const Mismatch& variation, bool partly = false) {
    Json rules = rules_;
    rules.push_back(rule);
    Variations left = measure(rules);
    if (count_at(left, variation) >= (partly ? count_at(variations_, variation) : 1)) return {};
    rules_ = std::move(rules);
    variations_ = std::move(left);
    return rule;
  }

  Json for_time(const Mismatch& variation) {
    if (!variation.differs_in_value_only() || !variation.values.old_side->is_string()) return {};
    Json replace = replacement_for_time(string_of(*variation.values.old_side), string_of(*variation.values.new_side));
    if (replace.is_null()) return {};
    Json rule = rule_at(variation, variation.general_path);
    rule["replace"] = std::move(replace);
    if (std::ranges::any_of(rules_, [&](const Json& known) { return same_value(known, rule); })) return {};
    // The same text may hold a token too, so the rule need not settle the variation by itself.
    rules_.push_back(rule);
    variations_ = measure(rules_);
    return rule;
  }

  Json for_order(const Mismatch& variation) {
    for (size_t depth = variation.path.size(); depth-- > 0;) {
      if (!std::holds_alternative<size_t>(variation.path[depth])) continue;
      const Path list(variation.path.begin(), variation.path.begin() + static_cast<ptrdiff_t>(depth));
      const Json* seen = find_at(runs_.front()->steps[variation.position].observations.old_side.value, list);
      // Pairs are narrower, but only a flat list can be one of keys and values.
      const bool may_hold_pairs = seen != nullptr && seen->size() >= 4 && depth + 1 == variation.path.size();
      for (const Json& how : may_hold_pairs ? std::vector<Json>{Json(2), Json(true)} : std::vector<Json>{Json(true)}) {
        Json rule = rule_at(variation, generalise_path(plan_, lens_, list));
        rule["unordered"] = how;
        if (rule = adopt(std::move(rule), variation); !rule.is_null()) return rule;
      }
    }
    return {};
  }

  // A value that the story or the plan supplied was chosen at random, not made up, and the choice has consequences.
  bool is_made_up(const std::string& text) const { return !lens_.is_supplied(text) && !plan_.words.contains(text); }

  bool may_be_token(const Mismatch& variation) const {
    return variation.differs_in_value_only() && std::ranges::all_of(both_roles, [&](Role role) {
             const Json& value = *variation.values[role];
             return is_number(value) || (value.is_string() && is_made_up(string_of(value)));
           });
  }

  // Whether every leaf that `rule` names differs between every two runs. A time need only differ a second apart.
  bool always_differs(Json rule, const Mismatch& like) const {
    rule["ignore"] = true;
    const Rule compiled = rules_from_json(Json::array({rule})).front();
    const auto applies = [&](size_t position) {
      return compiled.where.in.empty() || compiled.where.in.front() == runs_.front()->steps[position].event.name;
    };
    size_t shared_steps = runs_.front()->steps.size();
    for (const Recording* run : runs_) shared_steps = std::min(shared_steps, run->steps.size());
    RuleCursor cursor;
    cursor.add(compiled);
    size_t seen = 0;
    for (size_t position = 0; position < shared_steps; ++position) {
      if (!applies(position)) continue;
      seen += count_leaves(runs_.front()->steps[position].observations.old_side.value, cursor,
                           type_name(*like.values.old_side));
    }
    const auto differs_everywhere = [&](const std::vector<Mismatch>& variations) {
      return seen <= static_cast<size_t>(std::ranges::count_if(variations, [&](const Mismatch& variation) {
               return variation.position < shared_steps && applies(variation.position) &&
                      compiled.where.at.covers(variation.path);
             }));
    };
    return is_epoch_time(*like.values.old_side) ? differs_everywhere(variations_.front())
                                                : std::ranges::all_of(variations_, differs_everywhere);
  }

  Json for_token(const Mismatch& variation) {
    const Json& value = *variation.values.old_side;
    for (const bool keep_index : {false, true}) {
      Json rule = rule_at(variation, generalise_path(plan_, lens_, variation.path, keep_index));
      const bool was_aliased = std::ranges::any_of(rules_, [&](const Json& known) {
        return known.contains("alias") && known["at"] == rule["at"] &&
               member_or_null(known, "in") == member_or_null(rule, "in");
      });
      if (value.is_string() && !was_aliased) {
        const Json replace = replacement_for_token(string_of(value), string_of(*variation.values.new_side),
                                                   [&](const std::string& word) { return is_made_up(word); });
        if (replace.is_array() &&
            std::ranges::all_of(variations_, [&](auto& pair) { return count_at({pair}, variation) > 0; })) {
          rule["replace"] = replace;
          return adopt(std::move(rule), variation, true);
        }
        if (!is_single_token(string_of(value))) return {};
      }
      if (!was_aliased && !always_differs(rule, variation)) continue;
      for (const char* action : {"alias", "ignore"}) {
        if (action == std::string_view("alias") && (was_aliased || !looks_like_id(value))) continue;
        Json attempt = rule;
        attempt[action] = true;
        attempt["keep_type"] = true;
        if (attempt = adopt(std::move(attempt), variation, keep_index); !attempt.is_null()) return attempt;
      }
    }
    return {};
  }

  const Plan& plan_;
  std::span<const Recording* const> runs_;
  Lens lens_;
  Json rules_;
  Variations variations_;
};

}  // namespace

std::vector<Mismatch> find_variations(const Plan& plan, const Rules& learned, const Recording& first,
                                      const Recording& second, Lens::Purpose purpose) {
  Comparer comparer(plan, learned, first.vars, {first.masks.old_side, second.masks.old_side}, purpose);
  std::vector<Mismatch> variations;
  for (size_t position = 0; position < std::min(first.steps.size(), second.steps.size()); ++position) {
    const bool is_final = first.steps[position].waited_out && second.steps[position].waited_out;
    for (Mismatch& variation : comparer.compare_runs(first.steps[position], second.steps[position])) {
      // A value that was still on its way says nothing of noise.
      const auto was_settling = [&](const Probe& probe) {
        return probe.settle > Duration::zero() && starts_with(variation.path, probe.at);
      };
      const bool was_arriving = (first.steps[position].has_late_effects || second.steps[position].has_late_effects) &&
                                variation.observed_in() == Contract::effects;
      if (is_final || (!was_arriving && std::ranges::none_of(plan.probes, was_settling)))
        variations.push_back(std::move(variation));
    }
  }
  return variations;
}

bool variation_explains(const Mismatch& variation, const Mismatch& mismatch) {
  if (variation.position != mismatch.position) return false;
  if (variation.decisive && variation.observed_in() == Contract::outcome) return true;
  if (variation.decisive && starts_with(mismatch.path, Path(variation.path.begin(), variation.path.end() - 1)))
    return true;
  // That old's value varies does not excuse new for having none, or one of another type.
  const bool type_differs = mismatch.side.empty() && !mismatch.differs_in_value_only();
  return starts_with(mismatch.path, variation.path) && !(type_differs && variation.differs_in_value_only());
}

Json learn_rules(const Plan& plan, const Json& learned, std::span<const Recording* const> runs) {
  Learner learner(plan, learned, runs);
  Json rules = Json::array();
  while (rules.size() < most_rules_at_once) {
    Json rule = learner.learn_one();
    if (rule.is_null()) break;
    rules.push_back(std::move(rule));
  }
  return rules;
}

}  // namespace ordeal
