#include "store/accepted.hpp"

#include <fmt/format.h>

#include "plan/field.hpp"

namespace ordeal {
namespace {

void check_accepted(Document& document) {
  const Field root(document);
  root.expect_keys({"ordeal", "accepted"});
  check_format_version(root["ordeal"]);
  for (const Field& entry : root.require("accepted").items()) {
    entry.expect_keys({"id", "why", "story"});
    entry.require("id").text();
    entry.require("why").text();
    entry.require("story").require("mismatch").require("signature").text();
  }
  document.throw_if_bad();
}

fs::path find_story(const std::string& finding, const fs::path& out) {
  for (const fs::path& place :
       {fs::path(finding) / "story.json", fs::path(finding), out / "findings" / finding / "story.json"}) {
    if (std::error_code ignored; fs::is_regular_file(place, ignored)) return place;
  }
  std::vector<std::string> ids;
  std::error_code ignored;
  for (const auto& entry : fs::directory_iterator(out / "findings", ignored)) ids.push_back(entry.path().filename());
  const std::string hint = suggest_name(finding, ids);
  throw BadInput(fmt::format("there is no finding `{}` in {}", finding, out.string()),
                 hint.empty() ? "give its story file, or the run's --out DIR" : hint);
}

}  // namespace

fs::path accepted_file(const fs::path& plan_file) { return fs::path(plan_file).replace_extension(".accepted.json"); }

fs::path default_out(const Plan& plan) {
  std::string name = plan.name;
  std::ranges::replace(name, '/', '-');
  return fs::path(".ordeal") / (name.empty() || name == "." || name == ".." ? "plan" : name);
}

std::vector<AcceptedFinding> read_accepted(const Plan& plan) {
  std::vector<AcceptedFinding> findings;
  const fs::path file = accepted_file(plan.file);
  if (!fs::exists(file)) return findings;
  Document document = read_document(file);
  check_accepted(document);
  for (const Json& entry : document.value()["accepted"]) {
    AcceptedFinding& finding = findings.emplace_back(string_of(entry["id"]), string_of(entry["why"]));
    try {
      finding.story = adopt_story(file.string(), entry["story"], plan);
    } catch (const BadInput&) {
      finding.story.reset();
    }
  }
  return findings;
}

std::string accept_finding(const std::string& plan_file, const std::string& finding, const std::string& why,
                           const std::string& out) {
  const fs::path story_file =
      find_story(finding, out.empty() && !fs::exists(finding) ? default_out(*read_plan(plan_file, {})) : fs::path(out));
  Story story = read_stories({story_file}, plan_file, {}).front().story;
  const Mismatch mismatch = mismatch_from_json(story.mismatch);
  if (mismatch.signature.empty()) {
    throw BadInput(story_file.string() + " holds no finding",
                   "`ordeal fuzz` and `ordeal shrink` write stories that do");
  }
  const fs::path file = accepted_file(plan_file);
  Json all{{"ordeal", format_version}, {"accepted", Json::array()}};
  if (fs::exists(file)) {
    Document document = read_document(file);
    check_accepted(document);
    all["accepted"] = document.value()["accepted"];
  }
  std::string id = finding_id(mismatch, story.events);
  story.plan = fs::path(plan_file).filename();
  Json& entries = all["accepted"];
  const auto same = std::find_if(entries.begin(), entries.end(), [&](const Json& entry) { return entry["id"] == id; });
  (same != entries.end() ? *same : entries.emplace_back()) =
      Json{{"id", id}, {"why", why}, {"story", story_to_json(story)}};
  write_file_atomically(file, to_pretty_text(all));
  return id;
}

}  // namespace ordeal
