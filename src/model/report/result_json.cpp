#include "report/result_json.hpp"

#include <cmath>

#include "changes/change.hpp"
#include "core/abridge.hpp"
#include "report/causes.hpp"
#include "report/code_json.hpp"
#include "report/summary.hpp"
#include "report/wording.hpp"

namespace ordeal {
namespace {

double to_thousandths(double seconds) { return std::round(seconds * 1000) / 1000; }
double to_millionths(double seconds) { return to_thousandths(seconds * 1000) / 1000; }

template <typename Items, typename Convert>
Json list_to_json(const Items& items, const Convert& convert) {
  Json list = Json::array();
  for (const auto& item : items) list.push_back(convert(item));
  return list;
}

// A result repeats every step of every finding, and is written again at each checkpoint.
Json observation_to_json(const Json& observation) {
  constexpr size_t most_bytes_of_part = size_t{16} << 10U;
  if (!observation.is_object()) return observation;
  Json json = Json::object();
  for (const auto& [part, value] : observation.items()) append_member(json, part, abridge(value, most_bytes_of_part));
  return json;
}

Json shown_mismatch_to_json(const Mismatch& mismatch) {
  constexpr size_t most_bytes_of_value = size_t{1} << 20U;
  Json json = mismatch_to_json(mismatch);
  for (Json& value : json) value = abridge(value, most_bytes_of_value);
  return json;
}

Json interval_to_json(size_t attempted, size_t reproduced) {
  const Interval interval = reproduction_interval(attempted, reproduced);
  return Json::array({to_thousandths(interval.low), to_thousandths(interval.high)});
}

Json shown_step_to_json(const ShownStep& step) {
  Json json{{"step", step.step}, {"event", step.event}, {"faults", step.faults}};
  if (step.skipped) json["skipped"] = true;
  for (const Role role : both_roles) json[role_name(role)] = observation_to_json(step.observations[role]);
  json["kinds"] = {{"old", step.kinds.old_side}, {"new", step.kinds.new_side}};
  for (const Role role : both_roles) {
    if (!step.interleavings[role].is_null()) json["interleaving"][role_name(role)] = step.interleavings[role];
  }
  for (const auto& [mismatch, why] : step.passed) {
    json["passed"].push_back({{"path", format_path(mismatch.path)},
                              {"general_path", mismatch.general_path},
                              {"signature", mismatch.signature.text()},
                              {"why", why}});
    if (!names_other_thing(mismatch)) continue;
    // `merge` groups the findings again, and tells a wrong row by these.
    for (const Role role : both_roles) json["passed"].back()[role_name(role)] = *mismatch.values[role];
  }
  return json;
}

Json uses_to_json(const std::map<std::string, Tally::Use>& uses) {
  constexpr size_t most_bytes_of_sample = 4000;
  Json json = Json::object();
  for (const auto& [name, use] : uses) {
    Json& entry = append_member(json, name, {{"tried", use.tried}, {"worked", use.worked}});
    if (use.seconds.old_side + use.seconds.new_side > 0)
      entry["seconds"] = {{"old", to_millionths(use.seconds.old_side)}, {"new", to_millionths(use.seconds.new_side)}};
    if (use.blank > 0) entry["blank"] = use.blank;
    if (use.is_meant_to_fail) entry["refused"] = true;
    if (use.worked == 0 && !use.sample.is_null()) entry["sample"] = abridge(use.sample, most_bytes_of_sample);
    for (const auto& [kind, status] : use.statuses) {
      entry["statuses"][kind] = status.count;
      if (!status.refusal.is_null()) entry["refusals"][kind] = abridge(status.refusal, most_bytes_of_sample);
    }
    if (use.mutated > 0) entry["mutated"] = use.mutated;
  }
  return json;
}

Json coverage_to_json(const Tally& tally) {
  return {{"missing", tally.missing()},
          {"idle", tally.idle()},
          {"untried", tally.untried()},
          {"hits", tally.goals},
          {"skipped", tally.skipped},
          {"operations", uses_to_json(tally.operations)},
          {"faults", uses_to_json(tally.faults)},
          {"probes", uses_to_json(tally.probes)},
          {"grid", tally.grid},
          {"hold_points", tally.hold_points},
          {"swept_calls", tally.swept_calls}};
}

Json replayed_to_json(const Replayed& replayed) {
  Json json{{"story", replayed.story_file}, {"attempted", replayed.attempted}, {"reproduced", replayed.reproduced}};
  json["interval"] = interval_to_json(replayed.attempted, replayed.reproduced);
  if (!replayed.id.empty()) json["id"] = replayed.id;
  if (!replayed.remark.empty()) json["remark"] = replayed.remark;
  if (!replayed.group.empty()) json["group"] = replayed.group;
  if (!replayed.trace.is_null()) json["trace"] = replayed.trace;
  if (replayed.inconclusive) json["inconclusive"] = true;
  return json;
}

Json performance_to_json(const Performance& performance) {
  Json json{{"within_budget", performance.within_budget},
            {"slowdown", to_thousandths(performance.slowdown)},
            {"old_seconds", performance.seconds.old_side},
            {"new_seconds", performance.seconds.new_side},
            {"samples", {{"old", performance.samples.old_side}, {"new", performance.samples.new_side}}}};
  if (performance.max_slowdown) json["max_slowdown"] = *performance.max_slowdown;
  if (performance.max_seconds) json["max_seconds"] = *performance.max_seconds;
  return json;
}

}  // namespace

Json finding_to_json(const Finding& finding) {
  Json json{{"id", finding.id}, {"contract", contract_name(finding.contract)}};
  json.update(shown_mismatch_to_json(finding.mismatch));
  json.update(Json{{"story", finding.story_file},
                   {"original_length", finding.original_length},
                   {"length", finding.length},
                   {"minimal", finding.minimal},
                   {"replays", finding.replays},
                   {"attempted", finding.attempted},
                   {"reproduced", finding.reproduced},
                   {"interval", interval_to_json(finding.attempted, finding.reproduced)},
                   {"flaky", finding.flaky},
                   {"varies", finding.varies},
                   {"other_attempts", finding.other_attempts},
                   {"found_after",
                    {{"seconds", to_thousandths(finding.found_after.seconds)},
                     {"stories", finding.found_after.stories},
                     {"events", finding.found_after.events}}},
                   {"count", finding.count},
                   {"headline", headline(finding)},
                   {"group", finding.group},
                   {"faults", finding.faults},
                   {"seed", finding.seed},
                   {"vars", finding.vars},
                   {"notes", finding.notes},
                   {"also", list_to_json(finding.also, shown_mismatch_to_json)},
                   {"steps", list_to_json(finding.steps, shown_step_to_json)},
                   {"afterwards", list_to_json(finding.afterwards, shown_step_to_json)},
                   {"logs", {{"old", finding.logs.old_side}, {"new", finding.logs.new_side}}}});
  if (finding.is_race) json["race"] = true;
  if (!finding.grouped_by.empty()) json["grouped_by"] = finding.grouped_by;
  if (!finding.earlier_group.empty()) json["earlier_group"] = finding.earlier_group;
  if (!finding.history.empty()) json["history"] = finding.history;
  return json;
}

Json result_to_json(const Result& result) {
  Json json{{"ordeal", format_version},
            {"status", status_name(result.status())},
            {"command", result.command},
            {"plan", result.plan},
            {"seed", result.seed ? Json(*result.seed) : Json()},
            {"stories", result.tally.stories},
            {"events", result.tally.events},
            {"seconds", to_thousandths(result.seconds)}};
  for (size_t at = 0; at < work_names.size(); ++at)
    json["time"][work_names.at(at)] = to_thousandths(result.time.at(at));
  if (result.shard) json["shard"] = {{"index", result.shard->index}, {"count", result.shard->count}};
  if (result.requires_all) json["require_all"] = true;
  if (result.interrupted) json["interrupted"] = true;
  for (const Contract contract : all_contracts)
    json["contracts"][contract_name(contract)] = result.verdict_on(contract);
  json["findings"] = list_to_json(result.findings, finding_to_json);
  json["groups"] = list_to_json(causes_in(result.findings), [](const Cause& cause) {
    return Json{{"id", group_id(*cause.front())},
                {"findings", list_to_json(cause, [](const Finding* one) { return one->id; })}};
  });
  json["provisional"] = list_to_json(result.provisional, finding_to_json);
  json["unconfirmed"] = list_to_json(result.unconfirmed, finding_to_json);
  json["not_judged"] = list_to_json(result.not_judged, [](const Unjudged& one) {
    return Json{{"contract", contract_name(one.contract)},
                {"signature", one.signature.text()},
                {"why", one.why},
                {"count", one.count}};
  });
  json["fates"] = result.fates;
  json["fixed"] = list_to_json(result.fixed, replayed_to_json);
  json["replayed"] = list_to_json(result.replayed, replayed_to_json);
  json["accepted"] = list_to_json(result.accepted, [](const Acceptance& one) {
    return Json{{"id", one.id}, {"why", one.why}, {"count", one.count}, {"stale", one.stale}, {"wide", one.is_wide}};
  });
  json["noise"] = list_to_json(result.noise, [](const NoisyPlace& one) {
    return Json{{"event", one.event}, {"path", one.path}, {"rule", one.rule}, {"given_up", one.given_up}};
  });
  Json& excused = json["excused"] = Json::array();
  for (const auto& [name, one] : result.tally.excused)
    excused.push_back({{"by", one.by}, {"rule", *one.rule}, {"count", one.count}, {"examples", one.examples}});
  json["shared_races"] = list_to_json(result.tally.shared_races, [](const SharedRace& one) {
    return Json{{"operations", one.operations}, {"count", one.count}, {"events", one.events}};
  });
  json["coverage"] = coverage_to_json(result.tally);
  json["code"] = code_to_json(result.code);
  json["performance"] = result.performance ? performance_to_json(*result.performance) : Json();
  if (const auto& cost = result.cost) {
    json["cost"] = {{"start_seconds", to_thousandths(cost->start_seconds)},
                    {"story_seconds", to_thousandths(cost->story_seconds)}};
  }
  json["doubts"] = result.doubts;
  json["notes"] = result.notes;
  return json;
}

}  // namespace ordeal
