// The files that ordeal writes and reads back: stories, accepted findings and results.

#include "io/scratch.hpp"
#include "plans.hpp"
#include "report/documents.hpp"
#include "report/merge.hpp"
#include "report/result_json.hpp"
#include "report/terminal.hpp"
#include "store/accepted.hpp"
#include "target.hpp"

namespace ordeal::fuzz {
namespace {

constexpr const char* story_text = R"({"ordeal": 1, "about": "a", "plan": "plan.json", "seed": 7, "self": true,
  "now": "2024-03-03T10:00:00Z", "vars": {"v": 2, "w": 1}, "known": ["s"],
  "events": [{"id": 1, "op": "put", "args": {"n": 1}}, {"fault": "crash"}, {"clear": true}, {"wait": "5ms"},
             {"op": "get", "args": {"id": {"$ref": 1, "kind": "thing", "index": 0}}, "expect": {"outcome": {"value": 1}}}],
  "compare": [{"at": "..a", "unordered": 2}, {"at": ".outcome", "tolerance": {"abs": 1}}, {"at": "..b", "alias": true}],
  "mismatch": {"step": 5, "path": ".outcome.value", "old": 1, "absent": ["new"], "signature": "s", "with": ["t"]}})";

constexpr const char* result_text = R"({"ordeal": 1, "status": "divergent", "command": "fuzz", "plan": "p", "seed": 1,
  "stories": 2, "events": 3, "seconds": 0.5, "shard": {"index": 0, "count": 2}, "contracts": {"outcome": "diverged"},
  "findings": [{"id": "7f3a9c21", "contract": "recovery", "step": 1, "event": {"op": "get", "args": {"a": 1}},
    "path": ".outcome.value[0]", "old": "a\nb", "new": "a\nc", "signature": "s", "general_path": ".outcome.value[]",
    "story": "story.json", "faults": ["crash"], "vars": {"v": 1}, "length": 1, "original_length": 9, "attempted": 5,
    "reproduced": 4, "flaky": true, "count": 2, "found_after": {"seconds": 0.1}, "logs": {"old": "x"}, "notes": ["n"],
    "also": [{"path": ".state.s", "old": {"a": 1}, "absent": ["new"]}, {"side": "old", "expected": 1}],
    "steps": [{"step": 1, "event": {"op": "get"}, "kinds": {"old": "ok"}, "old": {"outcome": {"value": ["a"]}}}],
    "afterwards": [{"step": 2, "event": {"clear": true}, "skipped": true}]}],
  "unconfirmed": [], "replayed": [{"story": "s", "attempted": 1}], "accepted": [{"id": "a", "why": "w", "stale": true}],
  "noise": [{"rule": {"at": "..a", "ignore": true}, "given_up": 1}], "doubts": ["d"],
  "coverage": {"hits": {"g": 0}, "operations": {"get": {"tried": 1, "sample": 1}}, "grid": {"get": {"": 1}}},
  "performance": {"within_budget": false, "slowdown": 2.0, "samples": {"old": [0.1]}, "max_slowdown": 1.5}})";

Json story_as_saved(std::string_view text) {
  static const auto plan = small_plan();
  Document document("story.json", text);
  plan_reference(document);
  const Story story = load_story(document, *plan);
  rules_from_json(story.compare);
  Ledger ledger({});
  RuleBook(*plan, {}, ledger).add_finding("id", story);
  return story_to_json(story);
}

void check_story(std::string_view input) {
  Json saved;
  try {
    saved = story_as_saved(input);
  } catch (const BadInput& bad) {
    return check_refusal(bad);
  }
  require_same(story_as_saved(to_pretty_text(saved)), saved, "a saved story reads back");
}

void check_accepted_file(std::string_view input) {
  static const ScratchFolder folder(true);
  static const auto plan = small_plan(folder.path() / "plan.json");
  write_file(accepted_file(plan->file), input);
  try {
    for (const AcceptedFinding& finding : read_accepted(*plan)) {
      Ledger ledger({});
      if (finding.story) require(!RuleBook(*plan, {finding}, ledger).known().empty(), "it excuses something");
    }
  } catch (const BadInput& bad) {
    check_refusal(bad);
  }
}

void check_result(std::string_view input) {
  Result result;
  try {
    result = result_from_json(parse_json(input).value_or(Json()));
  } catch (const BadInput& bad) {
    return check_refusal(bad);
  }
  const Json saved = parse_json(to_text(result_to_json(result))).value();
  require(result_from_json(saved).exit_code() == result.exit_code(), "a saved result keeps its verdict");
  const Result merged = merge_results({{"a", result}, {"b", result}});
  require(merged.findings.empty() == result.findings.empty(), "merging loses no divergence");
  for (const std::string& report : {result_to_terminal(merged, false), result_to_junit(merged),
                                    result_to_markdown(merged), result_to_html(merged)}) {
    require(report.find('\x1b') == std::string::npos, "no report passes on a terminal's escape");
  }
}

}  // namespace

Targets stored_targets() {
  Seeds stories = files_holding("examples", "\"events\"");
  stories.emplace_back(story_text);
  const std::string accepted = R"({"ordeal": 1, "accepted": [{"id": "a", "why": "w", "story": )";
  return {{"story", check_story, stories, true},
          {"accepted", check_accepted_file, {accepted + story_text + "}]}"}, true},
          {"result", check_result, {result_text}, true}};
}

}  // namespace ordeal::fuzz
