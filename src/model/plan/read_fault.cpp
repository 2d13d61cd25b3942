#include <fmt/format.h>

#include <filesystem>

#include "plan/readers.hpp"

namespace ordeal {
namespace {

void check_fault_glob(const Field& field) {
  const std::filesystem::path glob = field.json().is_string() ? string_of(field.json()) : field.text();
  if (glob.is_absolute() || std::ranges::count(glob, "..") > 0) {
    field.complain("a fault's files are relative to {{dir}}, and stay under it");
  }
}

void check_fault_setting(const Field& field, const FaultSetting& setting) {
  using Type = FaultSetting::Type;
  // An argument's value is checked when the fault starts.
  if (to_text(field.json()).find("{{") != std::string::npos) return;
  if (setting.type == Type::texts) std::ranges::for_each(field.one_or_many(), check_fault_glob);
  if (!setting.choices.empty()) {
    field.name_among(setting.choices, fmt::format("`{}`", setting.key));
  } else if (const std::string problem = setting.problem_with(whole_if_exact(field.json())); !problem.empty()) {
    field.complain(problem);
  }
}

void read_fault_target(const PlanReading& reading, const Field& field, Fault& fault) {
  const Plan& plan = reading.plan;
  const FaultKind& kind = *fault.kind;
  const auto lacks_process = [](const Backend& backend) { return !backend.program; };
  for (const Field& name :
       (kind.target == FaultKind::Target::link ? field.require("link") : field["link"]).one_or_many()) {
    const auto link = std::ranges::find(plan.links, name.name_among(reading.templates.links, "link"), &Link::name);
    if (link == plan.links.end()) continue;
    fault.links.push_back(link->name);
    if (kind.upgrades) {
      name.complain("an upgrade is of the side, not of a link");
    } else if (kind.interrupts) {
      name.complain(fmt::format("`{}` is of the side, not of a link", kind.name));
    } else if (kind.target == FaultKind::Target::process && link->has_backend_that(lacks_process)) {
      name.complain(fmt::format("`{}` needs a process, and the link `{}` has no `run`", kind.name, link->name));
    } else if (kind.name == "status" && link->protocol != Link::Protocol::http) {
      name.complain("`status` needs an HTTP link");
    } else if (kind.name == "sql_error" && link->protocol != Link::Protocol::postgres) {
      name.complain("`sql_error` needs a `postgres` link");
    }
  }
  if (field["link"].json().is_array() && field["link"].json().empty()) field["link"].complain("name a link");
  if (kind.target == FaultKind::Target::process && !field["link"] &&
      (plan.programs.old_side.address || plan.programs.new_side.address)) {
    field["kind"].complain(fmt::format("`{}` needs a process, and a side at an `address` has none", kind.name));
  }
}

void read_fault_worker(const Plan& plan, const Field& field, Fault& fault) {
  const Field name = field["worker"];
  if (!name) return;
  if (field["link"]) name.complain_of_key("`link` and `worker` cannot go together");
  for (const Role role : both_roles) {
    std::vector<std::string> names;
    std::ranges::transform(plan.programs[role].workers, std::back_inserter(names), &Worker::name);
    fault.worker = name.name_among(names, fmt::format("worker of {}", role_name(role)));
  }
}

void read_sweep(const Field& field, Fault& fault) {
  fault.sweeps = field["sweep"].flag();
  if (!fault.sweeps) return;
  for (const Field& aim : {field["after"], field["times"], field["args"]["after"], field["args"]["match"]}) {
    if (aim) aim.complain_of_key(fmt::format("`{}` cannot go with `sweep`, which hits each call in turn", aim.key()));
  }
}

void give_clocks(Plan& plan, const Fault& fault) {
  if (fault.links.empty()) plan.programs.old_side.has_clock = plan.programs.new_side.has_clock = true;
  for (Link& link : plan.links) {
    for (const Role role : both_roles) {
      auto& program = link.backends[role].program;
      if (program && std::ranges::count(fault.links, link.name) > 0) program->has_clock = true;
    }
  }
}

// Which call to crash at is a choice like any other, so it is an argument, whether or not the plan lists it.
void add_crash_point_argument(Plan& plan, Fault& fault) {
  if (fault.args->property("at") != nullptr) return;
  const Schema& at = plan.schemas.emplace_back(Schema{.kind = Schema::Kind::integer, .minimum = 1, .maximum = 10});
  Schema& arguments = plan.schemas.emplace_back(*fault.args);
  arguments.properties.push_back({"at", &at});
  fault.args = &arguments;
}

}  // namespace

Fault read_fault(PlanReading& reading, const Field& field) {
  Fault fault;
  read_choice(reading, field, fault);
  field.members();
  fault.kind = find_fault_kind(field.require("kind").name_among(fault_kind_names(), "fault kind"));
  if (fault.kind == nullptr) return fault;
  read_fault_target(reading, field, fault);
  if (fault.kind->interrupts) add_crash_point_argument(reading.plan, fault);
  if (fault.kind->moves_clock) {
    field.exactly_one_of({"by", "to"});
    give_clocks(reading.plan, fault);
  }

  const std::vector<std::string> args = keys_of(field["args"]);
  std::vector<std::string> keys{"kind", "link", "args", "weight", "when"};
  if (fault.kind->suits_worker) {
    keys.emplace_back("worker");
    read_fault_worker(reading.plan, field, fault);
  }
  if (fault.kind->target == FaultKind::Target::link) {
    keys.emplace_back("sweep");
    read_sweep(field, fault);
  }
  std::vector<std::string> hook_keys;
  std::vector<Template::Text> setting_keys;
  std::vector<Template> setting_values;
  for (const FaultSetting& setting : fault.kind->settings) {
    keys.push_back(setting.key);
    if (setting.type == FaultSetting::Type::hook) {
      hook_keys.push_back(setting.key);
    } else if (const Field value = setting.required ? field.require(setting.key) : field[setting.key]) {
      check_fault_setting(value, setting);
      if (fault.kind->on_disk && setting.key == "match" && value.json().is_string()) check_fault_glob(value);
      setting_keys.push_back({setting.key});
      setting_values.push_back(value.json().is_number() ? Template(whole_if_exact(value.json()))
                                                        : reading.templates.read(value, {.args = args}));
    }
  }
  fault.settings = Template::of_object(std::move(setting_keys), std::move(setting_values));
  for (const Role role : both_roles) {
    if (hook_keys.empty()) break;
    const Field own = field[role_name(role)];
    keys.emplace_back(role_name(role));
    own.expect_keys(hook_keys);
    for (const std::string& key : hook_keys) {
      const Field hook = own[key] ? own[key] : field.require(key);
      fault.hooks[role][key] = read_hook(reading, hook, reading.plan.programs[role].driver, args);
    }
  }
  field.expect_keys(keys);
  return fault;
}

}  // namespace ordeal
