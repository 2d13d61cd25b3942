#include <fmt/format.h>

#include "cli/command.hpp"
#include "cli/console.hpp"
#include "core/bytes.hpp"
#include "starter/starter.hpp"

namespace ordeal::cli {
namespace {

struct InitFlags {
  StarterRequest request;
  std::string output = "plan.json";
  bool json = false;
};

int run_init(InitFlags flags) {
  const fs::path output = flags.output;
  std::error_code ignored;
  if (fs::exists(fs::symlink_status(output, ignored)))
    throw BadInput(fmt::format("{} exists already", flags.output), "remove it, or name another file with -o");
  const std::string ending = to_lower(output.extension().string());
  flags.request.yaml = ending == ".yaml" || ending == ".yml";
  flags.request.home = fs::current_path().lexically_relative(fs::weakly_canonical(fs::absolute(output).parent_path()));
  flags.request.exists = [&](const std::string& path) { return fs::exists(path, ignored); };
  const Starter starter = make_starter(flags.request);
  write_file_atomically(output, starter.text);

  const std::string next = "ordeal check " + shell_quote(flags.output);
  std::string text = fmt::format("wrote {}\n", flags.output);
  for (const std::string& task : starter.to_do) text += fmt::format("to do: {}\n", task);
  print_out(flags.json ? to_pretty_text({{"ordeal", format_version},
                                         {"command", "init"},
                                         {"plan", flags.output},
                                         {"to_do", starter.to_do},
                                         {"next", next}})
                       : fmt::format("{}next: {}\n", text, next));
  return 0;
}

}  // namespace

Action add_init(CLI::App& app) {
  CLI::App& command = *app.add_subcommand("init", "Write a commented plan to start from");
  const auto flags = std::make_shared<InitFlags>();
  StarterRequest& request = flags->request;
  command.add_option("--old", request.commands.old_side, "The command that starts the old version")->type_name("CMD");
  command.add_option("--new", request.commands.new_side, "The same for the new version")->type_name("CMD");
  command.add_option("--driver", request.driver, "http, stdio, resp, tcp or exec (http)")->type_name("NAME");
  command.add_option("-o,--output", flags->output, "Where to write; YAML if it ends so (plan.json)")
      ->type_name("FILE")
      ->check(writable_file());
  command.add_flag("--json", flags->json, "Print the result as one JSON document");
  command.footer(R"(
A server finds its port in $PORT, or wherever its command has {{port}}.

Examples:
  ordeal init --old 'node v1/server.js' --new 'node v2/server.js'
  ordeal init --driver exec --old /usr/bin/sort --new ./sort -o sort.yaml)");
  return [=] { return run_init(*flags); };
}

}  // namespace ordeal::cli
