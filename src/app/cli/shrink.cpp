#include "cli/command.hpp"

namespace ordeal::cli {

Action add_shrink(CLI::App& app) {
  struct Flags {
    StoriesRequest request;
    std::string output;
    bool exact = false;
  };
  CLI::App& command = *app.add_subcommand("shrink", "Write the minimal story with the same first mismatch");
  const auto flags = std::make_shared<Flags>();
  const auto common = std::make_shared<Common>(command);
  common->add_stories(flags->request, false);
  common->add_effort();
  common->add_limits();
  command.add_option("-o,--output", flags->output, "Where to write it (NAME.min.json)")->type_name("FILE");
  command.add_flag("--exact", flags->exact, "Keep the mismatching event and both values too");
  command.footer(R"(
Examples:
  ordeal shrink story.json
  ordeal shrink story.json --plan plan.json --exact -o small.json)");

  return [=] {
    flags->request.set = common->vars();
    const Result result = run_shrink(flags->request, flags->output, flags->exact, common->settings());
    common->print(result);
    // Here a divergence is the job done.
    return result.findings.empty() ? 3 : 0;
  };
}

}  // namespace ordeal::cli
