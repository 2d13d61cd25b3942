#include "cli/command.hpp"

namespace ordeal::cli {

Action add_replay(CLI::App& app) {
  CLI::App& command = *app.add_subcommand("replay", "Run stories, and say how often each diverges");
  const auto request = std::make_shared<StoriesRequest>();
  const auto side = std::make_shared<std::string>();
  const auto common = std::make_shared<Common>(command);
  common->add_stories(*request, true);
  common->add_effort();
  common->add_junit();
  command.add_option("--side", *side, "Run one side alone against the story's `expect`")
      ->type_name("old|new")
      ->check(CLI::IsMember({"old", "new"}).description(""));
  const auto trace = std::make_shared<bool>();
  command.add_flag("--trace", *trace, "Print every request, reply, link call and duration");
  command.footer(R"(
Examples:
  ordeal replay .ordeal/orders/findings/7f3a9c21/story.json
  ordeal replay .ordeal/orders --attempts 20
  ordeal replay story.json --trace
  ordeal replay fixtures --side new)");

  return [=] {
    request->set = common->vars();
    const auto only = side->empty() ? std::nullopt : std::optional(*side == "old" ? Role::old_side : Role::new_side);
    return common->print(run_replay(*request, {only, *trace}, common->settings()));
  };
}

}  // namespace ordeal::cli
