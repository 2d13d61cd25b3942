#include <fmt/format.h>
#include <re2/re2.h>

#include <filesystem>

#include "plan/readers.hpp"

namespace ordeal {
namespace {

using namespace std::chrono_literals;

const std::vector<std::string> program_keys{"driver", "run",     "address",      "env",        "cwd",
                                            "files",  "prepare", "ready",        "timeout",    "headers",
                                            "wipe",   "tmpfs",   "virtual_time", "seed_random"};

StartFile read_start_file(PlanReading& reading, const Field& field) {
  StartFile file{.path = reading.templates.read_text(field.key(), field, {})};
  const std::filesystem::path path = std::filesystem::path(field.key()).lexically_normal();
  if (path.empty() || path.is_absolute() || *path.begin() == "..") {
    field.complain_of_key("a file's path is relative, and stays under {{dir}}");
  }
  if (field.json().is_string()) {
    file.content = reading.templates.read(field, {});
    file.templated = string_of(field.json()).find("{{") != std::string::npos;
    return file;
  }
  const bool may_be_misspelt = field.json().size() == 1 && field.json().front().is_string();
  if (!field["template"] && !field["copy"] && !may_be_misspelt) {
    field.complain(R"(a file is its text, {"template": FILE} or {"copy": FILE_OR_FOLDER})",
                   "to write JSON, put it in a file, or in quotes");
    return file;
  }
  const std::string how = field.expect_keys({"template", "copy"}) ? field.exactly_one_of({"template", "copy"}) : "";
  if (how.empty()) return file;
  const std::string source = std::filesystem::path(reading.plan.dir) / field[how].text();
  file.copy = how == "copy";
  file.templated = !file.copy;
  const auto text = file.copy ? std::nullopt : reading.surroundings.read_file(source);
  if (file.copy ? !reading.surroundings.exists(source) : !text) field[how].complain("cannot read " + source);
  file.content = text ? reading.templates.read_text(*text, field[how], {}) : Template(source);
  return file;
}

void read_readiness(PlanReading& reading, const Field& field, Program& program) {
  program.ready_within = field["within"].duration(30s);
  if (field["log"]) {
    field.expect_keys({"log", "within"});
    program.ready_log = read_regex(field["log"]);
    if (program.address) field["log"].complain_of_key("a server at an `address` has no log to read");
  } else if (field["send"] || field["until"]) {
    program.ready_poll = read_poll(reading, field, program.driver, program.ready_within);
  } else {
    field.expect_keys({"send", "until", "log", "within"});
  }
}

// The keys of `field` have been checked.
Program read_program(PlanReading& reading, const Field& field, const std::string& default_driver) {
  TemplateReader& templates = reading.templates;
  Program program;
  const Field driver = default_driver.empty() ? field.require("driver") : field["driver"];
  program.driver = find_driver(driver ? driver.name_among(driver_names(), "driver") : default_driver);
  field.exactly_one_of({"run", "address"});
  if (field["run"]) program.run = templates.read_command(field["run"]);
  if (const Field address = field["address"]) {
    program.address = templates.read(address, {});
    if (!field["wipe"]) address.complain_of_key("`address` needs `wipe`, which stands for a fresh start");
    if (program.driver != nullptr && program.driver->transport != Driver::Transport::socket) {
      address.complain_of_key(fmt::format("the {} driver needs `run`", program.driver->name));
    }
  }
  for (const Field& variable : field["env"].members()) {
    if (variable.json().is_structured()) variable.complain("an environment variable is text");
  }
  program.env = templates.read(field["env"], {});
  if (field["cwd"]) program.cwd = templates.read(field["cwd"], {});
  for (const Field& file : field["files"].members()) program.files.push_back(read_start_file(reading, file));
  if (field["prepare"]) program.prepare = templates.read_command(field["prepare"]);
  read_readiness(reading, field["ready"], program);
  program.timeout = field["timeout"].duration(5s);
  program.tmpfs = field["tmpfs"].flag(true);
  program.has_clock = program.virtual_time = field["virtual_time"].flag();
  program.seed_random = field["seed_random"].flag();
  if (program.address && program.needs_shim()) {
    const Field wanted = field[program.virtual_time ? "virtual_time" : "seed_random"];
    wanted.complain_of_key(fmt::format("`{}` needs `run`: it works from inside the process", wanted.key()));
  }
  field["headers"].members();
  program.headers = templates.read(field["headers"], {.escape = Escape::header});
  if (field["wipe"]) program.wipe = read_hook(reading, field["wipe"], program.driver);
  return program;
}

void read_stub(PlanReading& reading, const Field& field, Link& link) {
  if (link.protocol != Link::Protocol::http) field.complain_of_key("a stub speaks HTTP only", "use `run` or `to`");
  for (const Field& route : field.members()) {
    if (route.key() != "*" && route.key().find('/') == std::string::npos && !route.key().ends_with(" *")) {
      route.complain_of_key(R"(a route is "METHOD /path", "/path" or "*")");
    }
    route.expect_keys({"status", "headers", "body"});
    route["headers"].members();
    const Json& status = route["status"].json();
    static const RE2 status_text(R"((?s)\s*[2-5]\d\d(\D.*)?|.*\{\{.*)");
    if (status.is_string() ? !RE2::FullMatch(string_of(status), status_text) : route["status"].count(200, 200) > 599)
      route["status"].complain("no such HTTP status");
    link.stub.push_back({route.key(), reading.templates.read(route, {})});
  }
  // The most specific route answers, wherever it stands.
  std::ranges::stable_sort(link.stub, {}, [](const Link::StubRoute& one) {
    return std::pair(one.route.find_first_of("*{") != std::string::npos, -std::ssize(one.route));
  });
}

}  // namespace

Hook read_hook(PlanReading& reading, const Field& field, const Driver* driver, const std::vector<std::string>& args) {
  Hook hook;
  const std::string how = field.expect_keys({"send", "run"}) ? field.exactly_one_of({"send", "run"}) : "";
  if (how == "send") hook.send = reading.templates.read_send(field["send"], driver, args);
  if (how == "run") hook.run = reading.templates.read_command(field["run"], args);
  return hook;
}

Poll read_poll(PlanReading& reading, const Field& field, const Driver* driver, Duration within,
               const std::vector<std::string>& args) {
  field.expect_keys({"send", "until", "within"});
  return {reading.templates.read_send(field.require("send"), driver, args), read_query(field["until"]),
          field["within"].duration(within)};
}

void read_sides(PlanReading& reading, const Field& root) {
  for (const Role role : both_roles) {
    const Field own = root[role_name(role)];
    if (!root["service"] && !own) {
      root.complain_of_key("a plan needs `service`, or both `old` and `new`");
      continue;
    }
    Field::Storage storage;
    const Field merged = root["service"].patched(own, storage);
    if (merged.expect_keys(program_keys)) reading.plan.programs[role] = read_program(reading, merged, "");
  }
}

Link read_link(PlanReading& reading, const Field& field) {
  Link link{.name = field.key()};
  std::vector<std::string> keys{"stub", "to", "protocol", "record", "except", "settle"};
  std::ranges::copy_if(program_keys, std::back_inserter(keys),
                       [&](const std::string& key) { return key != "address" && (field["run"] || key == "run"); });
  if (!field.expect_keys(keys)) return link;
  const std::string protocol =
      field["protocol"] ? field["protocol"].name_among({"http", "resp", "tcp"}, "protocol") : "http";
  if (protocol == "resp") link.protocol = Link::Protocol::resp;
  if (protocol == "tcp") link.protocol = Link::Protocol::tcp;

  const std::string how = field.exactly_one_of({"stub", "run", "to"});
  if (how == "stub") read_stub(reading, field["stub"], link);
  if (how == "to") link.to = reading.templates.read(field["to"], {});
  if (how == "run") {
    // A dependency's named ports are its own.
    const std::set<std::string> earlier = std::exchange(reading.templates.port_names, {});
    link.program = read_program(reading, field, protocol.empty() ? "tcp" : protocol);
    link.program->port_names = std::exchange(reading.templates.port_names, earlier);
  }

  if (field["record"].json().is_string()) {
    field["record"].name_among({"attempts"}, "way to record");
    link.record = Link::Record::attempts;
  } else if (!field["record"].flag(link.protocol != Link::Protocol::tcp)) {
    link.record = Link::Record::nothing;
  }
  for (const Field& route : field["except"].one_or_many()) link.except.push_back(route.text());
  link.settle = field["settle"].duration({});
  return link;
}

}  // namespace ordeal
