// Observations from text, compared under rules.
#pragma once

#include "compare/comparer.hpp"
#include "support.hpp"

namespace ordeal::test {

inline Step step_of(const Event& event, const Json& old_value, const Json& new_value, size_t position = 1) {
  Step step{.position = position, .number = position, .event = event};
  step.observations = {{.value = old_value}, {.value = new_value}};
  for (const Role role : both_roles) {
    const Json& written = member_or_null(step.observations[role].value, "outcome");
    const bool is_refusal = member(written, "error") != nullptr || member_or_null(written, "status") >= 400;
    if (is_refusal) step.observations[role].outcome = Outcome::refusal("error");
  }
  return step;
}

inline Json observed_value(const Json& value) { return object_of("outcome", object_of("value", value)); }

inline Texts paths_of(const std::vector<Mismatch>& mismatches) {
  Texts paths;
  for (const Mismatch& mismatch : mismatches) paths.push_back(format_path(mismatch.path));
  return paths;
}

// One story's comparisons: what one call pairs, the next remembers.
class Comparison {
 public:
  explicit Comparison(const std::string& rules = "[]", const PerSide<Masks>& masks = {})
      : plan_(plan_with(R"({"compare": )" + rules + "}")), comparer(*plan_, learned_, vars_, masks) {}
  Comparison(const Comparison&) = delete;
  Comparison& operator=(const Comparison&) = delete;

  std::vector<Mismatch> observations(std::string_view old_text, std::string_view new_text) {
    return comparer.compare(step_of(event, json(old_text), json(new_text)));
  }

  // Where two results differ, with the leading `.outcome.value` as `$`.
  Texts values(std::string_view old_text, std::string_view new_text) {
    Texts paths =
        paths_of(comparer.compare(step_of(event, observed_value(json(old_text)), observed_value(json(new_text)))));
    for (std::string& path : paths) path.replace(0, std::string_view(".outcome.value").size(), "$");
    return paths;
  }

 private:
  std::shared_ptr<const Plan> plan_;
  Rules learned_;
  Json vars_ = Json::object();

 public:
  Event event = Event::operation("get");
  Comparer comparer;
};

}  // namespace ordeal::test
