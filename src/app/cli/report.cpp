#include "cli/command.hpp"
#include "report/documents.hpp"
#include "store/runs.hpp"

namespace ordeal::cli {

Action add_report(CLI::App& app) {
  struct Flags {
    std::vector<std::string> folders;
    std::string html;
    std::string markdown;
    std::string junit;
    bool json = false;
  };
  CLI::App& command = *app.add_subcommand("report", "Merge the output of runs or shards");
  const auto flags = std::make_shared<Flags>();
  command.add_option("DIR", flags->folders, "Output folders, or a folder that holds them")->required()->type_name("");
  const auto add_file = [&](const char* flag, std::string& file, const char* help) {
    command.add_option(flag, file, help)->type_name("FILE")->check(writable_file());
  };
  add_file("--html", flags->html, "Write one page that needs no network");
  add_file("--markdown", flags->markdown, "Write Markdown, as for a job summary");
  add_file("--junit", flags->junit, "Write JUnit XML");
  command.add_flag("--json", flags->json, "Print the result as one JSON document");
  command.footer(R"(
Examples:
  ordeal report .ordeal/orders --html report.html
  ordeal report shard-0 shard-1 shard-2 --markdown summary.md)");

  return [=] {
    const Result result = merge_results(read_runs(flags->folders));
    if (!flags->html.empty()) write_file_atomically(flags->html, result_to_html(result));
    if (!flags->markdown.empty()) write_file_atomically(flags->markdown, result_to_markdown(result));
    if (!flags->junit.empty()) write_file_atomically(flags->junit, result_to_junit(result));
    return print_result(result, flags->json);
  };
}

}  // namespace ordeal::cli
