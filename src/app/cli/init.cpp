#include <fmt/format.h>

#include "cli/command.hpp"
#include "cli/console.hpp"
#include "core/bytes.hpp"
#include "report/wording.hpp"
#include "starter/starter.hpp"

namespace ordeal::cli {
namespace {

struct InitFlags {
  StarterRequest request;
  std::string document;
  std::string output = "plan.json";
  bool json = false;
};

openapi::Import import_file(const std::string& document) {
  if (document.find("://") != std::string::npos)
    throw BadInput("--openapi takes a file, not a URL", "save the document first, as with `curl -o openapi.json URL`");
  bool is_first = true;
  return openapi::import_document(document, [&](const std::string& file) {
    // The user may name a pipe, but a `$ref` to one would wait for ever.
    if (std::error_code ignored; !std::exchange(is_first, false) && fs::is_other(file, ignored))
      throw BadInput(fmt::format("cannot read {}: it is not a regular file", file));
    return read_input(file, max_document_bytes);
  });
}

std::string init_as_json(const InitFlags& flags, const Starter& starter, const std::string& next) {
  Json result = {{"ordeal", format_version}, {"command", "init"}, {"plan", flags.output}};
  if (const auto& import = flags.request.import) {
    for (const char* list : {"operations", "skipped", "omitted"}) result[list] = Json::array();
    for (const auto& [name, route, reason] : import->skipped)
      result["skipped"].push_back({{"name", name}, {"route", route}, {"reason", reason}});
    for (const auto& operation : import->operations) {
      result["operations"].push_back(operation.name);
      for (const std::string& what : operation.omissions)
        result["omitted"].push_back({{"name", operation.name}, {"reason", what}});
    }
  }
  result["to_do"] = starter.to_do;
  result["next"] = next;
  return to_pretty_text(result);
}

std::string init_as_text(const InitFlags& flags, const Starter& starter, const std::string& next) {
  std::string text = "wrote " + printable(flags.output);
  if (const auto& import = flags.request.import) {
    text += fmt::format(" with {} and {}", count_of(import->operations.size(), "operation"),
                        count_of(import->state.size() - import->spare_probes.size(), "state probe"));
    for (const auto& [name, route, reason] : import->skipped)
      text += "\n" + printable(fmt::format("skipped {} ({}): {}", name, route, reason));
    size_t omitted = 0;
    for (const auto& operation : import->operations) omitted += operation.omissions.size();
    if (omitted > 0) text += fmt::format("\nleft out {}; see the plan's comments", count_of(omitted, "detail"));
  }
  for (const std::string& task : starter.to_do) text += "\nto do: " + task;
  return fmt::format("{}\nnext: {}\n", text, next);
}

int run_init(InitFlags flags) {
  StarterRequest& request = flags.request;
  const fs::path output = flags.output;
  std::error_code ignored;
  if (fs::exists(fs::symlink_status(output, ignored)))
    throw BadInput(fmt::format("{} exists already", flags.output), "remove it, or name another file with -o");
  if (!flags.document.empty() && request.driver != "http") throw BadInput("--openapi needs the http driver");
  if (!flags.document.empty()) request.import = import_file(flags.document);
  const std::string ending = to_lower(output.extension().string());
  request.yaml = ending == ".yaml" || ending == ".yml";
  request.home = fs::current_path().lexically_relative(fs::weakly_canonical(fs::absolute(output).parent_path()));
  request.exists = [&](const std::string& path) { return fs::exists(path, ignored); };
  const Starter starter = make_starter(request);
  write_file_atomically(output, starter.text);
  print_out((flags.json ? init_as_json : init_as_text)(flags, starter, "ordeal check " + shell_quote(flags.output)));
  return 0;
}

}  // namespace

Action add_init(CLI::App& app) {
  CLI::App& command = *app.add_subcommand("init", "Write a commented plan to start from");
  const auto flags = std::make_shared<InitFlags>();
  StarterRequest& request = flags->request;
  const auto add_text = [&](const char* flag, std::string& text, const char* type, const char* help) {
    command.add_option(flag, text, help)->type_name(type)->check([](const std::string& given) {
      return given.find_first_not_of(" \t") == std::string::npos ? "it is empty" : "";
    });
  };
  add_text("--old", request.commands.old_side, "CMD", "The command that starts the old version");
  add_text("--new", request.commands.new_side, "CMD", "The same for the new version");
  add_text("--openapi", flags->document, "FILE", "Take operations from OpenAPI 3 or Swagger 2");
  command.add_option("--driver", request.driver, "http, stdio, resp, tcp or exec (http)")
      ->type_name(fmt::format("{}", fmt::join(driver_names(), "|")))
      ->option_text("NAME");
  command.add_option("-o,--output", flags->output, "Where to write; YAML if it ends so (plan.json)")
      ->type_name("FILE")
      ->check(writable_file());
  command.add_flag("--json", flags->json, "Print the result as one JSON document");
  command.footer(R"(
A server finds its port in $PORT, or wherever its command has {{port}}.

Examples:
  ordeal init --old 'node v1/server.js' --new 'node v2/server.js'
  ordeal init --openapi openapi.yaml --old ./v1 --new ./v2
  ordeal init --driver exec --old /usr/bin/sort --new ./sort -o sort.yaml)");
  return [=] { return run_init(*flags); };
}

}  // namespace ordeal::cli
