#include "plan/readers.hpp"

namespace ordeal {
namespace {

// In the order of ProbeSource::Kind.
const std::vector<std::string> probe_kinds{"send", "run", "file", "tree", "tail", "keyspace"};

bool names_probe_kind(const Field& field) {
  return std::ranges::any_of(probe_kinds, [&](const std::string& kind) { return static_cast<bool>(field[kind]); });
}

std::optional<ProbeSource> read_probe_source(PlanReading& reading, const Field& holder, const Driver* driver) {
  const std::string kind = holder.exactly_one_of(probe_kinds);
  if (kind.empty()) return std::nullopt;
  const Field what = holder[kind];
  ProbeSource source{.kind =
                         static_cast<ProbeSource::Kind>(std::ranges::find(probe_kinds, kind) - probe_kinds.begin())};
  if (kind == "send") {
    source.what = reading.templates.read_send(what, driver);
  } else if (kind == "run") {
    source.what = reading.templates.read_command(what);
  } else if (kind != "keyspace") {
    if (!what.json().is_string()) what.complain("expected a path");
    source.what = reading.templates.read(what, {});
  } else if (!what.flag() || (driver != nullptr && driver->name != "resp")) {
    what.complain("`\"keyspace\": true` is for the resp driver");
  }
  return source;
}

}  // namespace

Probe read_probe(PlanReading& reading, const Field& field, Path at) {
  Probe probe{.at = std::move(at), .settle = field["settle"].duration({})};
  std::vector<std::string> keys = probe_kinds;
  keys.emplace_back("view");
  const std::vector<std::string> side_keys = keys;
  keys.insert(keys.end(), {"settle", "old", "new"});
  if (!field.expect_keys(keys)) return probe;

  for (const Role role : both_roles) {
    const Field own = field[role_name(role)];
    if (own && (own.json().is_null() || !own.expect_keys(side_keys))) continue;
    const Field holder = names_probe_kind(own) ? own : field;
    if (!names_probe_kind(holder) && names_probe_kind(field[role_name(other_role(role))])) continue;
    auto& source = probe.sources[role] = read_probe_source(reading, holder, reading.plan.programs[role].driver);
    const Field view = own["view"] ? own["view"] : field["view"];
    if (source && !view.json().is_null()) source->view = read_query(view);
  }
  return probe;
}

}  // namespace ordeal
