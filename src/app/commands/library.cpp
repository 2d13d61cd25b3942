#include "commands/commands.hpp"
#include "ordeal/ordeal.hpp"
#include "report/result_json.hpp"
#include "report/terminal.hpp"

namespace ordeal {
namespace {

Summary summarise(const Options& options,
                  const std::function<Result(const RunSettings&, const VarSettings&)>& command) {
  try {
    if (options.attempts == 0) throw BadInput("`attempts` must be 1 or more");
    RunSettings settings{.attempts = options.attempts, .jobs = options.jobs};
    if (options.time) settings.time = *options.time;
    const Result result = command(settings, {options.vars.begin(), options.vars.end()});
    return {result.exit_code(), result.findings.size(), result_to_terminal(result, false),
            to_pretty_text(result_to_json(result))};
  } catch (const BadInput& bad) {
    return {.exit_code = 2, .report = diagnostics_to_terminal(bad.diagnostics, false)};
  } catch (const std::exception& failure) {
    return {.exit_code = 3, .report = diagnostics_to_terminal({{failure.what()}}, false)};
  }
}

}  // namespace

Summary fuzz(const std::string& plan, const Options& options) {
  return summarise(options, [&](const RunSettings& settings, const VarSettings& set) {
    return run_fuzz({.plan_file = plan,
                     .set = set,
                     .seed = options.seed,
                     .out = options.out,
                     .search = {.stories = options.stories},
                     .triage = {.max_findings = options.max_findings}},
                    settings);
  });
}

Summary replay(const std::string& story, const Options& options) {
  return summarise(options, [&](const RunSettings& settings, const VarSettings& set) {
    return run_replay({{story}, "", set}, {}, settings);
  });
}

}  // namespace ordeal
