#include "starter/starter.hpp"

#include <fmt/format.h>

#include "core/json_text.hpp"
#include "core/story.hpp"
#include "drivers/driver.hpp"
#include "starter/commands.hpp"
#include "starter/imported.hpp"

namespace ordeal {
namespace {

constexpr const char* plan_heading =
    "A plan for ordeal, which sends the same stories to an old and a new version and compares what they do.\n"
    "Try it with `ordeal check`, then search with `ordeal fuzz`. docs/plan.md describes every key.";

Json fault_of(const char* kind) { return object_of("kind", kind); }

class StarterWriter {
 public:
  explicit StarterWriter(const StarterRequest& request)
      : request_(request), model_(starter_model(request.driver)), transport_(find_driver(request.driver)->transport) {}

  Starter write() && {
    draft_.push_back({"ordeal", format_version});
    add_sides();
    if (request_.import) apply_import(*request_.import, model_, starter_.to_do);
    if (model_.vars) draft_.push_back(*model_.vars);
    add_service();
    draft_.push_back(model_.operations);
    if (model_.types) draft_.push_back(*model_.types);
    if (has_command() && !request_.import)
      starter_.to_do.emplace_back("replace the sample `operations` with your service's own");
    std::ranges::copy(model_.probes, std::back_inserter(draft_));
    if (request_.driver != "exec") add_faults();
    draft_.push_back({.key = "compare",
                      .value = Json::array({{{"at", "..createdAt"}, {"ignore", true}}}),
                      .comment = "Timestamps and random ids are learned as noise. A rule says so outright:",
                      .suggested = true});
    draft_.push_back({"story", object_of("length", 40), "The most events in one story."});
    starter_.text = (request_.yaml ? draft_to_yaml : draft_to_json)(plan_heading, draft_);
    return std::move(starter_);
  }

 private:
  bool has_command() const { return !request_.commands.old_side.empty() || !request_.commands.new_side.empty(); }

  std::string command_of(Role role) {
    // No stand-in could answer a document's operations, so starting says what is missing.
    if (!has_command() && request_.import)
      return fmt::format("echo 'In the plan, set {0}.run to the command that starts the {0} version.' >&2; exit 1",
                         role_name(role));
    if (!has_command()) return model_.stand_in;
    if (!request_.commands[role].empty()) return fit_command(request_.commands[role], request_);
    starter_.to_do.push_back(fmt::format("give `{}` a command of its own; for now it runs {}'s", role_name(role),
                                         role_name(other_role(role))));
    return fit_command(request_.commands[other_role(role)], request_);
  }

  void add_sides() {
    std::string advice = "The two versions. " + model_.run_advice;
    if (!has_command() && request_.import) {
      starter_.to_do.emplace_back("put the commands that start your service in `old` and `new`");
    } else if (!has_command()) {
      advice += "\nBoth run the same stand-in for now. Put your own commands here.";
      starter_.to_do.emplace_back("put your commands in `old` and `new`; for now both run the same stand-in");
    }
    for (const Role role : both_roles) {
      draft_.push_back({role_name(role), object_of("run", command_of(role)), std::exchange(advice, {})});
    }
    const auto hides_port = [&](const DraftEntry& side) {
      const std::string command = openapi::text_at(side.value, "run");
      return !command.empty() && command.find("{{port}}") == std::string::npos &&
             command.find("PORT") == std::string::npos;
    };
    if (has_command() && transport_ == Driver::Transport::socket && std::ranges::any_of(draft_, hides_port)) {
      starter_.to_do.emplace_back("unless the server listens on $PORT, put {{port}} in its command");
    }
  }

  void add_service() {
    Draft members = model_.service;
    if (request_.driver != "exec") {
      Json env = object_of("DATA_DIR", "{{dir}}");
      if (transport_ == Driver::Transport::socket) env["PORT"] = "{{port}}";
      members.push_back({"env", env, "Use the names that your service reads, or put the templates in its command."});
      if (request_.home != "." && has_command()) members.push_back({"cwd", home_template(request_)});
    }
    members.push_back({"driver", request_.driver});
    draft_.push_back({.key = "service", .comment = "What both sides share.", .members = std::move(members)});
  }

  void add_faults() {
    draft_.push_back({.key = "links",
                      .value = *parse_json(R"({"upstream": {"stub": {"POST /charge": {"body": {"ok": true}}}}})"),
                      .comment = "What the service calls. Give it http://{{link.upstream}} as the address: the calls "
                                 "are then compared, and can be made to fail.",
                      .suggested = true});
    Draft faults;
    for (const char* kind : {"timeout", "reset", "lose_reply"}) {
      faults.push_back({.key = kind,
                        .value = {{"kind", kind}, {"link", "upstream"}},
                        .comment = faults.empty() ? "These need the link above." : "",
                        .suggested = true});
    }
    faults.push_back({"upgrade", fault_of("upgrade"), "Starts new on the data that old wrote.", {}, true});
    faults.push_back({"crash", fault_of("crash"), "SIGKILL and SIGTERM, each followed by a start on the same data."});
    faults.push_back({"stop", fault_of("stop")});
    draft_.push_back({.key = "faults", .comment = "What may go wrong, on both sides alike.", .members = faults});
  }

  const StarterRequest& request_;
  StarterModel model_;
  Driver::Transport transport_;
  Draft draft_;
  Starter starter_;
};

}  // namespace

Starter make_starter(const StarterRequest& request) {
  for (const Role role : both_roles) check_command(request.commands[role], role);
  return StarterWriter(request).write();
}

}  // namespace ordeal
