// Where comparing reads text: literal rules, ids inside text, and the parts, times and shapes that envelopes read.

#include <re2/re2.h>

#include "compare/comparer.hpp"
#include "compare/shapes.hpp"
#include "compare/text_parts.hpp"
#include "compare/times.hpp"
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
  read_time(first);
  const auto parts = differing_parts({first, second}, [](const std::string& /*word*/) { return false; });
  // Claims may be spelled differently and mean the same.
  if (first.find("eyJ") == std::string::npos)
    require((parts && parts->empty()) == (first == second), "exactly the equal texts have no part that differs");
  require(replace_noisy_words(first, std::identity()) == first, "cutting a text loses nothing");
  const PerSide<Json> shapes{shape_of_value(parse_json(first).value_or(Json())),
                             shape_of_value(parse_json(second).value_or(Json()))};
  const Json both = unite_shapes(shapes.old_side, shapes.new_side);
  if (input.find_first_of("?$\\") == std::string_view::npos)
    require(shape_covers(both, shapes.old_side) && shape_covers(both, shapes.new_side),
            "a shape covers what it was made from");
}

}  // namespace

Targets comparison_targets() {
  return {{"comparison",
           check_comparison,
           {"{\"a\": [1.0, {\"a\": 2}], \"b\": [1, 2], \"a\": 3}\n{\"b\": [2, 1], \"a\": 3.0}",
            "[1, \"x\"]\n[1, \"x\"] ", "[\"at 0e8f1c52-7b1d-4c0a-9d3e-5a6b7c8d9e0f\"]\n{\"failure\": \"timeout\"}"}},
          {"noise_text",
           check_noise_text,
           {"at 2024-03-03T10:00:00.5 ok\nat 2024-03-03T10:00:01.7 ok", "(took) 12ms /a/7f3a\n(took) 9.5ms /a/7f3a",
            "eyJhIjoxfQ.eyJhIjoxfQ.a\neyJhIjoxfQ.eyJhIjoyfQ.b", "[{\"a\": 1}, null]\n[{\"b\": []}]"}}};
}

}  // namespace ordeal::fuzz
