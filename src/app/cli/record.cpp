#include "cli/command.hpp"

namespace ordeal::cli {

Action add_record(CLI::App& app) {
  CLI::App& command = *app.add_subcommand("record", "Store what old does in stories, as `expect`");
  const auto request = std::make_shared<StoriesRequest>();
  const auto common = std::make_shared<Common>(command);
  common->add_stories(*request, true);
  command.footer("\nExample:\n  ordeal record fixtures");
  return [=] {
    request->set = common->vars();
    return common->print(run_record(*request, common->settings()));
  };
}

}  // namespace ordeal::cli
