#include "cli/command.hpp"

namespace ordeal::cli {

Action add_check(CLI::App& app) {
  CLI::App& command = *app.add_subcommand("check", "Try a plan out: what works, what is noisy, what leaks");
  const auto plan = std::make_shared<std::string>();
  command.add_option("PLAN", *plan, "The plan file")->required()->type_name("");
  const auto common = std::make_shared<Common>(command);
  common->add_jobs();
  common->add_time();
  command.footer("\nExample:\n  ordeal check plans/orders.json");
  return [=] { return common->print(run_check(*plan, common->vars(), common->settings())); };
}

}  // namespace ordeal::cli
