#include "starter/imported.hpp"

#include <fmt/format.h>

#include <ranges>

#include "core/bytes.hpp"

namespace ordeal {
namespace {

std::string on_one_line(std::string text) {
  replace_all(text, "\n", " ");
  return text;
}

DraftEntry imported_vars(const openapi::Import& import) {
  DraftEntry vars{.key = "vars", .comment = "`--set NAME=TEXT` overrides these."};
  if (!import.base_path.empty())
    vars.members.push_back(
        {"base_path", import.base_path, R"(Make it "" if your service answers without this prefix.)"});
  for (const auto& [name, meaning] : import.credentials) vars.members.push_back({name, "change-me", meaning});
  if (!import.credentials.empty())
    vars.comment += R"( For a real secret write "{{env.NAME}}", which ordeal masks in all that it writes.)";
  return vars;
}

DraftEntry imported_operations(const openapi::Import& import, DraftEntry samples) {
  constexpr size_t most_omissions = 10;
  DraftEntry operations = import.operations.empty() ? std::move(samples) : DraftEntry{"operations"};
  if (!import.operations.empty())
    operations.comment = "From the OpenAPI document. `from` takes what an earlier event `yields`; `or` makes one up.";
  for (const auto& [name, route, reason] : import.skipped)
    operations.comment += "\n" + on_one_line(fmt::format("Skipped {} ({}): {}", name, route, reason));
  for (const auto& [name, plan, summary, omissions] : import.operations) {
    std::vector<std::string> lines;
    if (!summary.empty()) lines.push_back(on_one_line(summary));
    for (size_t at = 0; at < std::min(omissions.size(), most_omissions); ++at)
      lines.push_back("Without " + on_one_line(omissions[at]));
    if (omissions.size() > most_omissions)
      lines.push_back(fmt::format("And {} more.", omissions.size() - most_omissions));
    operations.members.push_back({name, plan, fmt::format("{}", fmt::join(lines, "\n"))});
  }
  return operations;
}

void put_probes(const openapi::Import& import, Draft& probes) {
  for (DraftEntry& probe : probes) {
    if (probe.key == "interface" && !import.interface.is_null()) probe = {probe.key, import.interface, probe.comment};
    if (probe.key != "state" || import.state.empty()) continue;
    probe.suggested = false;
    for (const auto& [name, value] : openapi::members_of(import.state))
      probe.members.push_back(
          {.key = name, .value = value, .suggested = std::ranges::count(import.spare_probes, name) > 0});
    std::ranges::stable_partition(probe.members, &DraftEntry::suggested);
  }
}

}  // namespace

void apply_import(const openapi::Import& import, StarterModel& model, std::vector<std::string>& to_do) {
  model.operations = imported_operations(import, std::move(model.operations));
  put_probes(import, model.probes);
  if (!import.headers.empty()) model.service.push_back({"headers", import.headers});
  if (DraftEntry vars = imported_vars(import); !vars.members.empty()) model.vars = std::move(vars);
  if (!import.types.empty()) model.types = {"types", import.types, "Schemas that are large, or that hold themselves."};

  if (import.operations.empty()) to_do.emplace_back("write the `operations`; the document has none that can be used");
  const auto names = std::views::keys(import.credentials);
  if (!names.empty()) to_do.push_back(fmt::format("put credentials in `vars`: {}", fmt::join(names, ", ")));
  if (import.state.empty() && !import.operations.empty())
    to_do.emplace_back(
        "add a `state` probe if you can; the document has no list to read, so only replies are compared");
}

}  // namespace ordeal
