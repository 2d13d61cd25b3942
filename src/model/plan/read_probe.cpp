#include <fmt/format.h>

#include "plan/readers.hpp"

namespace ordeal {
namespace {

// In the order of ProbeSource::Kind.
const std::vector<std::string> probe_kinds{"send", "run", "file", "tree", "tail", "keyspace", "stream", "sqlite"};
// What a message has to arrive on the slower side, unless the plan says otherwise.
constexpr Duration usual_stream_settle = std::chrono::milliseconds(500);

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
  } else if (kind == "stream") {
    source.stream = what.text();
  } else if (kind != "keyspace") {
    if (!what.json().is_string()) what.complain("expected a path");
    source.what = reading.templates.read(what, {});
  } else if (!what.flag() || (driver != nullptr && driver->name != "resp")) {
    what.complain("`\"keyspace\": true` is for the resp driver");
  }
  return source;
}

std::optional<Format> read_format(const Field& field, const ProbeSource& source) {
  if (!field) return std::nullopt;
  const auto format = find_format(field.text());
  if (!format)
    field.complain(fmt::format("unknown format `{}`", field.text()), suggest_name(field.text(), format_names()));
  if (source.kind != ProbeSource::Kind::file && source.kind != ProbeSource::Kind::run)
    field.complain_of_key("`format` is for a `file` or `run` probe", "a reply's `content-type` says its format");
  return format;
}

std::vector<std::string> read_left_out_tables(const Field& field, const ProbeSource& source) {
  if (field && source.kind != ProbeSource::Kind::sqlite) field.complain_of_key("`except` is for a `sqlite` probe");
  std::vector<std::string> tables;
  for (const Field& table : field.one_or_many()) tables.push_back(table.text());
  return tables;
}

bool opens_stream(const Field& operation) {
  const auto opens = [](const Field& holder) { return holder["send"].json().is_string() || holder["send"]["path"]; };
  return std::ranges::any_of(std::vector{operation, operation["old"], operation["new"]}, [&](const Field& holder) {
    return opens(holder) || std::ranges::any_of(holder["steps"].items(), opens);
  });
}

}  // namespace

void add_stream_probes(PlanReading& reading, const Field& root) {
  Plan& plan = reading.plan;
  std::vector<std::string> opened;
  for (const Field& operation : root["operations"].members()) {
    if (operation["stream"] && opens_stream(operation)) opened.push_back(operation["stream"].text());
  }
  const auto check = [&](const Field& name) {
    if (name && std::ranges::count(opened, name.text()) == 0)
      name.complain(fmt::format("no operation opens the stream `{}`", name.text()), suggest_name(name.text(), opened));
  };
  std::set<std::string> watched;
  for (const Field& probe : root["effects"].members()) {
    check(probe["stream"]);
    if (probe["stream"] && !watched.insert(probe["stream"].text()).second)
      probe["stream"].complain("another probe takes this stream's messages already");
  }
  for (const Field& operation : root["operations"].members()) {
    const Field name = operation["stream"];
    check(name);
    if (!name || !watched.insert(name.text()).second) continue;
    if (root["effects"][name.text()] || root["links"][name.text()])
      name.complain(fmt::format("`.effects.{}` holds something else already", name.text()));
    const ProbeSource source{.kind = ProbeSource::Kind::stream, .stream = name.text()};
    plan.probes.push_back({.at = {"effects", name.text()}, .sources = {source, source}, .settle = usual_stream_settle});
  }
}

Probe read_probe(PlanReading& reading, const Field& field, Path at) {
  Probe probe{.at = std::move(at),
              .settle = field["settle"].duration(field["stream"] ? usual_stream_settle : Duration())};
  std::vector<std::string> keys = probe_kinds;
  keys.emplace_back("view");
  keys.emplace_back("format");
  keys.emplace_back("except");
  std::vector<std::string> side_keys = keys;
  std::erase(side_keys, "stream");
  keys.insert(keys.end(), {"settle", "old", "new"});
  if (!field.expect_keys(keys)) return probe;
  if (field["stream"] && probe.at.front() != PathStep("effects"))
    field["stream"].complain_of_key("a stream's messages are `effects`");

  for (const Role role : both_roles) {
    const Field own = field[role_name(role)];
    if (own && (own.json().is_null() || !own.expect_keys(side_keys))) continue;
    const Field holder = names_probe_kind(own) ? own : field;
    if (!names_probe_kind(holder) && names_probe_kind(field[role_name(other_role(role))])) continue;
    auto& source = probe.sources[role] = read_probe_source(reading, holder, reading.plan.programs[role].driver);
    const Field view = own["view"] ? own["view"] : field["view"];
    if (source && !view.json().is_null()) source->view = read_query(view);
    if (source) source->format = read_format(own["format"] ? own["format"] : field["format"], *source);
    if (source) source->except = read_left_out_tables(own["except"] ? own["except"] : field["except"], *source);
    if (source && role == Role::old_side && holder["file"].json().is_string() && !source->view && !source->format)
      probe.named_format = format_of_file(string_of(holder["file"].json()));
  }
  return probe;
}

}  // namespace ordeal
