#include <fmt/format.h>

#include "cli/command.hpp"
#include "cli/console.hpp"
#include "store/accepted.hpp"

namespace ordeal::cli {

Action add_accept(CLI::App& app) {
  struct Flags {
    std::string plan;
    std::string finding;
    std::string why;
    std::string out;
    bool json = false;
  };
  CLI::App& command = *app.add_subcommand("accept", "Mark a finding as an intended difference");
  const auto flags = std::make_shared<Flags>();
  command.add_option("PLAN", flags->plan, "The plan file")->required()->type_name("");
  command.add_option("FINDING", flags->finding, "Its id, its folder or its story file")->required()->type_name("");
  command.add_option("--why", flags->why, "Why it is intended")->required()->type_name("TEXT");
  command.add_option("--out", flags->out, "Where to look for an id (.ordeal/PLAN_NAME)")->type_name("DIR");
  command.add_flag("--json", flags->json, "Print the result as one JSON document");
  command.footer("\nExample:\n  ordeal accept plan.json 7f3a9c21 --why \"errors are now in sentence case\"");

  return [=] {
    if (flags->why.find_first_not_of(" \t\n") == std::string::npos) throw BadInput("--why needs a reason");
    const std::string id = accept_finding(flags->plan, flags->finding, flags->why, flags->out);
    const std::string file = accepted_file(flags->plan);
    print_out(flags->json
                  ? to_pretty_text({{"ordeal", format_version}, {"id", id}, {"why", flags->why}, {"file", file}})
                  : fmt::format("accepted {} in {}\n", id, file));
    return 0;
  };
}

}  // namespace ordeal::cli
