#include <fmt/format.h>

#include "plan/readers.hpp"

namespace ordeal {
namespace {

constexpr size_t most_worlds = 100'000;

// `--set` gives text. It is read as JSON where the plan's own value is not text.
Json typed_like(const Json& model, const std::string& text) {
  return model.is_string() ? Json(text) : parse_json(text).value_or(Json(text));
}

Json merge_overrides(const Field& root, const Overrides& overrides) {
  std::vector<std::string> names = keys_of(root["vars"]);
  std::ranges::copy(keys_of(root["worlds"]), std::back_inserter(names));
  Json merged = overrides.stored;
  std::vector<Diagnostic> problems;
  for (const auto& [name, text] : overrides.set) {
    const Json& values = root["worlds"][name].json();
    merged[name] = typed_like(values.is_array() && !values.empty() ? values.front() : root["vars"][name].json(), text);
    if (std::ranges::count(names, name) > 0) continue;
    problems.push_back({fmt::format("--set {}: the plan has no such var", name), suggest_name(name, names)});
  }
  if (!problems.empty()) throw BadInput(std::move(problems));
  return merged;
}

}  // namespace

void read_vars(PlanReading& reading, const Field& root, const Overrides& overrides) {
  Plan& plan = reading.plan;
  plan.overrides = merge_overrides(root, overrides);
  for (const Field& var : root["vars"].members()) {
    const Json* given = member(plan.overrides, var.key());
    Json value = given != nullptr ? *given : reading.templates.read_fixed(var);
    Json stored = given != nullptr ? *given : reading.templates.read_stored(var);
    reading.templates.stored_vars[var.key()] = std::move(stored);
    reading.templates.vars[var.key()] = std::move(value);
  }
  plan.vars = reading.templates.vars;

  plan.worlds = {Json::object()};
  for (const Field& axis : root["worlds"].members()) {
    reading.templates.worlds.push_back(axis.key());
    const Json* given = member(plan.overrides, axis.key());
    // A story that is pinned to a secret holds only its label, so the plan must still name the secret.
    if (given != nullptr && to_text(*given).find("<env ") != std::string::npos) reading.templates.read_stored(axis);
    const Json values = given != nullptr ? Json::array({*given}) : reading.templates.read_stored(axis);
    if (plan.vars.contains(axis.key())) axis.complain_of_key("this name is a var as well");
    if (!values.is_array() || values.empty() || values.size() * plan.worlds.size() > most_worlds) {
      axis.complain(fmt::format("a world takes a list of values, for at most {} worlds in all", most_worlds));
      continue;
    }
    std::vector<Json> product;
    for (const Json& world : plan.worlds) {
      for (const Json& value : values) product.emplace_back(world)[axis.key()] = value;
    }
    plan.worlds = std::move(product);
  }
}

}  // namespace ordeal
