#include <fmt/format.h>

#include "cli/command.hpp"
#include "cli/console.hpp"
#include "report/page.hpp"
#include "store/accepted.hpp"

namespace ordeal::cli {
namespace {

// `id` is that of the first, as it was when the command took only one.
Json accepted_to_json(const AcceptRequest& request, const std::vector<NewlyAccepted>& accepted) {
  Json json{{"ordeal", format_version},
            {"id", accepted.front().id},
            {"why", request.why},
            {"file", accepted_file(request.plan_file).string()}};
  for (const NewlyAccepted& one : accepted) json["accepted"].push_back({{"id", one.id}, {"covers", one.covers}});
  return json;
}

std::string accepted_to_text(const AcceptRequest& request, const std::vector<NewlyAccepted>& accepted) {
  Page page(false);
  for (const NewlyAccepted& one : accepted) {
    page.line(fmt::format("accepted {} in {}", one.id, accepted_file(request.plan_file).string()));
    for (const std::string& sentence : one.covers) page.paragraph("  covers: ", sentence);
    if (one.is_guessed) {
      page.paragraph("  note: ",
                     "which arguments matter is guessed from its story. To have that tried, run `ordeal shrink` on "
                     "the story, and accept what that writes");
    }
  }
  page.paragraph("",
                 "Any other difference there is a new finding. To accept more, put a rule under `accept` in the plan.");
  return page.text();
}

}  // namespace

Action add_accept(CLI::App& app) {
  CLI::App& command = *app.add_subcommand("accept", "Mark findings as intended differences");
  const auto request = std::make_shared<AcceptRequest>();
  const auto as_json = std::make_shared<bool>();
  command.add_option("PLAN", request->plan_file, "The plan file")->required()->type_name("");
  command.add_option("FINDING", request->findings, "Ids of findings or groups, folders or story files")
      ->required()
      ->type_name("");
  command.add_option("--why", request->why, "Why it is intended")->required()->type_name("TEXT");
  command.add_option("--out", request->out, "Where to look for an id (.ordeal/PLAN_NAME)")->type_name("DIR");
  command.add_flag("--json", *as_json, "Print the result as one JSON document");
  command.footer("\nExample:\n  ordeal accept plan.json 7f3a9c21 --why \"errors are now in sentence case\"");

  return [=] {
    if (request->why.find_first_not_of(" \t\n") == std::string::npos) throw BadInput("--why needs a reason");
    const std::vector<NewlyAccepted> accepted = accept_findings(*request);
    print_out(*as_json ? to_pretty_text(accepted_to_json(*request, accepted)) : accepted_to_text(*request, accepted));
    return 0;
  };
}

}  // namespace ordeal::cli
