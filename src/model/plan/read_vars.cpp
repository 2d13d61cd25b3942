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

// The cross product, in which the last axis changes fastest.
std::vector<Json> multiply_axes(const Json& axes, size_t count) {
  std::vector<Json> worlds(count, Json::object());
  size_t run = count;
  for (const auto& [name, values] : axes.get_ref<const Json::object_t&>()) {
    run /= values.size();
    for (size_t at = 0; at < count; ++at) append_member(worlds[at], name, values[at / run % values.size()]);
  }
  return worlds;
}

void read_worlds(PlanReading& reading, const Field& field) {
  Plan& plan = reading.plan;
  Json axes = Json::object();
  size_t count = 1;
  size_t bytes_each = 0;
  for (const Field& axis : field.members()) {
    reading.templates.worlds.push_back(axis.key());
    const Json* given = member(plan.overrides, axis.key());
    // A story that is pinned to a secret holds only its label, so the plan must still name the secret.
    if (given != nullptr && to_text(*given).find("<env ") != std::string::npos) reading.templates.read_stored(axis);
    Json values = given != nullptr ? Json::array({*given}) : reading.templates.read_stored(axis);
    if (plan.vars.contains(axis.key())) axis.complain_of_key("this name is a var as well");
    if (!values.is_array() || values.empty() || values.size() * count > most_worlds) {
      axis.complain(fmt::format("a world takes a list of values, for at most {} worlds in all", most_worlds));
      continue;
    }
    const size_t bytes = to_text(axis.key()).size() + to_text(values).size() / values.size();
    if ((bytes_each + bytes) * count * values.size() > max_document_bytes) {
      axis.complain(fmt::format("written out, the worlds would pass the limit of {} MiB", max_document_bytes >> 20U));
      continue;
    }
    count *= values.size();
    bytes_each += bytes;
    append_member(axes, axis.key(), std::move(values));
  }
  plan.worlds = multiply_axes(axes, count);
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
  read_worlds(reading, root["worlds"]);
}

}  // namespace ordeal
