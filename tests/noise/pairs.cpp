// noise_pairs [COUNT [FIRST]]: fuzzes that many seeded pairs of noisy services, every second one with a planted change.
// It fails unless every equal pair passes, and 99 in 100 of the changes are found. One pair alone is shown in full.

#include <iostream>

#include "plan/document.hpp"
#include "plan/load.hpp"
#include "report/terminal.hpp"
#include "search/generator.hpp"
#include "service.hpp"
#include "triage/triage.hpp"

namespace ordeal::noise {
namespace {

constexpr size_t stories_for_each_pair = 40;
constexpr size_t events_in_story = 12;

std::shared_ptr<const Plan> plan_for(const Design& design) {
  Json plan{{"service", {{"driver", "stdio"}, {"run", {"service"}}}}};
  if (design.has_wipe) plan["service"]["wipe"] = object_of("send", "wipe");
  if (design.has_heartbeat) plan["links"] = parse_json(R"({"monitor": {"stub": {"*": {}}}})").value();
  for (const std::string& name : operation_names)
    plan["operations"][name] =
        parse_json(R"({"args": {"source": ["live", "cache"], "amount": {"minimum": 0, "maximum": 500}}})").value();
  Document document("plan.json", to_text(plan));
  const auto nothing = [](const std::string& /*name*/) { return std::optional<std::string>(); };
  return load_plan(document,
                   {.environment = nothing, .read_file = nothing, .exists = [](auto& /*path*/) { return false; }}, {});
}

class SimulatedRunner : public Runner {
 public:
  SimulatedRunner(const Design& design, Random& random)
      : has_wipe_(design.has_wipe), fresh_(design, random, now_), warm_(design, random, now_) {}

  std::vector<Trace> run_all(std::span<const RunRequest> requests) override {
    std::vector<Trace> traces;
    for (const RunRequest& request : requests) traces.push_back(play(request));
    return traces;
  }
  size_t width() const override { return 1; }
  void reduce_load() override {}
  Deadline now() const override { return Deadline(std::chrono::microseconds(static_cast<int64_t>(now_ * 1e6))); }
  void wait_until(Deadline moment) override { now_ = std::max(now_, to_seconds(moment.time_since_epoch())); }
  bool is_out_of_time() const override { return false; }
  bool is_overdue() const override { return false; }
  void say(const std::string& /*line*/, bool /*lasting*/) const override {}

  size_t starts = 0;

 private:
  Trace play(const RunRequest& request) {
    fresh_.end_processes();
    NoisyStage& stage = request.fresh || !has_wipe_ ? fresh_ : warm_;
    const bool is_used = stage.is_used();
    if (!is_used) ++starts;
    const Deadline began = now();
    std::optional<Generator> generator;
    if (request.generate) generator.emplace(*request.plan, *request.generate, *request.knowledge, request.story.seed);
    Trace trace = generator ? play_new_story(*request.plan, stage, *generator, request.story, request.options)
                            : replay_story(*request.plan, stage, request.story, request.options);
    trace.recording.began = began;
    trace.recording.ended = now();
    trace.reused_processes = is_used;
    if (is_used && trace.ended<Mismatched>() != nullptr) trace.served = {R"({"events": []})"};
    return trace;
  }

  bool has_wipe_;
  double now_ = 1'800'000'000;
  NoisyStage fresh_;
  NoisyStage warm_;
};

// As `fuzz --stories 40 --max-findings 1` does it, on one job.
Result fuzz_pair(const Design& design, Random& random, size_t& starts) {
  constexpr size_t stories_for_each_that_lingers = 5;
  const auto plan = plan_for(design);
  SimulatedRunner runner(design, random);
  Ledger ledger({.command = "fuzz"});
  Context context{plan, runner, RuleBook(*plan, {}, ledger)};
  Archive archive;
  Triage triage(context, ledger, archive, {.max_findings = 1});
  const Knowledge knowledge;
  for (size_t index = 0; index < stories_for_each_pair && !triage.has_enough(); ++index) {
    RunRequest request{plan, {.seed = 1 + random() % 1'000'000}, context.book.options_for({}), false};
    if (index % stories_for_each_that_lingers == 0) request.options.lingers = always_linger;
    request.generate = StorySettings{.length = events_in_story};
    request.knowledge = &knowledge;
    Trace trace = runner.run(request);
    ledger.count(trace.tally);
    ledger.enter_excused(trace.excused);
    if (auto sighting = sighting_in(trace, {})) triage.take(std::move(*sighting));
    triage.audit(trace, {});
  }
  triage.finish();
  starts += runner.starts;
  return ledger.result(Ledger::Standing::finished, 0);
}

// A finding elsewhere is a false one, also in a pair that has a change.
bool is_about_change(const Design& design, const Finding& finding) {
  using What = Change::What;
  const Change& change = design.change;
  const std::string& path = finding.mismatch.general_path;
  if (change.what == What::no_heartbeat) return path.starts_with(".effects");
  if (change.what == What::nothing || finding.mismatch.signature.event() != operation_names[change.operation])
    return false;
  if (change.what == What::status || change.what == What::sheds_often) return path == ".outcome.status";
  return path.starts_with(change.what == What::neighbour ? ".outcome.body.total"
                                                         : fmt::format(".outcome.body.field{}", change.field));
}

int run(size_t count, size_t first) {
  size_t changed = 0;
  size_t found = 0;
  size_t false_findings = 0;
  size_t in_doubt = 0;
  size_t starts = 0;
  for (size_t seed = first; seed < first + count; ++seed) {
    Random random(seed);
    const bool is_changed = seed % 2 == 1;
    const Design design(random, is_changed);
    const Result result = fuzz_pair(design, random, starts);
    if (count == 1) std::cout << design.describe_change() << '\n' << result_to_terminal(result, false);
    const bool is_found = !result.findings.empty() && is_about_change(design, result.findings.front());
    changed += is_changed ? 1 : 0;
    found += is_found ? 1 : 0;
    if (!result.findings.empty() && !is_found) {
      ++false_findings;
      std::cout << fmt::format("pair {}: a false finding, {}\n", seed,
                               result.findings.front().mismatch.signature.text());
    } else if (is_changed && !is_found) {
      std::cout << fmt::format("pair {}: missed {}; exit {}\n", seed, design.describe_change(), result.exit_code());
    } else if (!is_changed && result.exit_code() != 0) {
      ++in_doubt;
      std::cout << fmt::format("pair {}: equal, and {}\n", seed, result.doubts.front());
    }
  }
  std::cout << fmt::format(
      "{} pairs: {} of {} changes found, {} false findings, {} equal pairs inconclusive, {} starts a pair\n", count,
      found, changed, false_findings, in_doubt, starts / count);
  return false_findings == 0 && in_doubt == 0 && 100 * found >= 99 * changed ? 0 : 1;
}

}  // namespace
}  // namespace ordeal::noise

int main(int count, char** words) {
  return ordeal::noise::run(count > 1 ? std::stoul(words[1]) : 1000, count > 2 ? std::stoul(words[2]) : 0);
}
