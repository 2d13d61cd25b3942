// Where comparing reads text: literal rules, ids inside text, and the rules that are learned from noise.

#include <re2/re2.h>

#include "compare/comparer.hpp"
#include "compare/noise_text.hpp"
#include "core/bytes.hpp"
#include "plans.hpp"
#include "target.hpp"

namespace ordeal::fuzz {
namespace {

bool replies_differ(const std::string& old_text, const std::string& new_text, const Rules& rules) {
  static const auto plan = small_plan();
  Step step{.position = 1, .number = 1, .event = Event::operation("get")};
  for (const Role role : both_roles) {
    const std::string& text = role == Role::old_side ? old_text : new_text;
    step.observations[role] = {.value = object_of("outcome", object_of("value", parse_json(text).value())),
                               .raw = {RawJson{{"outcome", "value"}, text}}};
  }
  return !Comparer(*plan, rules, plan->vars, {}).compare(step).empty();
}

void check_comparison(std::string_view input) {
  static const Rules whole = rules_from_json(*parse_json(R"([{"at": ".outcome.value", "literal": true}])"));
  static const Rules parts = rules_from_json(*parse_json(R"([{"at": "..a", "literal": true},
    {"at": ".outcome.value[]", "literal": true}, {"at": "..b", "unordered": true}])"));
  const auto [old_text, new_text] = two_parts(input);
  const auto old_value = parse_json(old_text);
  const auto new_value = parse_json(new_text);
  if (!old_value || !new_value) return;
  require(!replies_differ(old_text, old_text, parts), "a reply never differs from itself");
  replies_differ(old_text, new_text, parts);
  const bool differ = replies_differ(old_text, new_text, {});
  const bool differ_literally = replies_differ(old_text, new_text, whole);
  // Random UUIDs are paired, not compared.
  if (std::ranges::count(to_text(*old_value), '-') >= 4) return;
  require(differ != same_value(*old_value, *new_value), "without rules, exactly the unequal differ");
  require(differ_literally == (old_text != new_text), "literally, exactly the unequal texts differ");
}

void check_noise_text(std::string_view input) {
  const auto [first, second] = two_parts(input);
  if (!is_utf8(input)) return;
  is_single_token(first);
  looks_like_id(first);
  const auto any_word = [](const std::string& /*word*/) { return true; };
  for (const Json& rule : {replacement_for_time(first, second), replacement_for_token(first, second, any_word)}) {
    if (rule.is_null()) continue;
    const RE2 regex(string_of(rule[0]), RE2::Quiet);
    std::string problem;
    require(regex.ok() && regex.CheckRewriteString(string_of(rule[1]), &problem), "a learned rule is valid");
    require(RE2::PartialMatch(first, regex) && RE2::PartialMatch(second, regex), "and finds the noise in both texts");
  }
}

}  // namespace

Targets comparison_targets() {
  return {{"comparison",
           check_comparison,
           {"{\"a\": [1.0, {\"a\": 2}], \"b\": [1, 2], \"a\": 3}\n{\"b\": [2, 1], \"a\": 3.0}",
            "[1, \"x\"]\n[1, \"x\"] ", "[\"at 0e8f1c52-7b1d-4c0a-9d3e-5a6b7c8d9e0f\"]\n{\"failure\": \"timeout\"}"}},
          {"noise_text",
           check_noise_text,
           {"at 2024-03-03T10:00:00.5 ok\nat 2024-03-03T10:00:01.7 ok", "(took) 12ms /a/7f3a\n(took) 9.5ms /a/7f3a"}}};
}

}  // namespace ordeal::fuzz
