#include "store/runs.hpp"

#include <fmt/format.h>

#include "core/json_text.hpp"
#include "report/result_json.hpp"
#include "store/files.hpp"

namespace ordeal {
namespace {

bool is_present(const fs::path& path) {
  std::error_code ignored;
  return fs::exists(path, ignored);
}

Json read_stored_json(const fs::path& file) {
  return parse_json(read_file(file, max_document_bytes).value_or("")).value_or(Json());
}

Result read_result_file(const fs::path& file) {
  constexpr size_t largest_result = size_t{1} << 30U;
  const std::string text = read_input(file, largest_result);
  try {
    JsonError error;
    const auto json = parse_json(text, &error);
    if (!json) throw BadInput(text.size() > largest_result ? "it is over 1 GiB" : error.message);
    return result_from_json(*json);
  } catch (const BadInput& bad) {
    throw BadInput(fmt::format("{} is not a result: {}", file.string(), bad.what()));
  }
}

// A result names its stories by where they were written, which may have been on another machine.
void relocate(std::string& story_file, const fs::path& folder) {
  const fs::path shelved = fs::path(story_file).parent_path();
  const fs::path here = folder / shelved.parent_path().filename() / shelved.filename() / "story.json";
  if (!story_file.empty() && is_present(here)) story_file = here;
}

void note_lost_plan(Finding& finding) {
  const Json plan = member_or_null(read_stored_json(finding.story_file), "plan");
  if (!plan.is_string() || is_present(fs::path(finding.story_file).parent_path() / string_of(plan))) return;
  finding.notes.push_back(
      fmt::format("the story was moved away from its plan; to replay it, give --plan the path of {}",
                  fs::path(string_of(plan)).filename().string()));
}

// All that a story file can tell without its plan.
std::optional<Finding> finding_from_story(const fs::path& file) {
  refuse_later_format(file, "use the release that wrote it");
  const Json story = read_stored_json(file);
  const Json& recorded = member_or_null(story, "mismatch");
  if (!recorded.is_object()) return std::nullopt;
  Finding finding{.id = file.parent_path().filename(),
                  .mismatch = mismatch_from_json(recorded),
                  .story_file = file,
                  .minimal = member_or_null(recorded, "minimal") == Json(true),
                  .notes = {"read from its story file: the run ended before it had replayed this"}};
  finding.contract = finding.mismatch.observed_in();
  std::set<std::string> faults;
  for (const Json& event : member_or_null(story, "events")) {
    if (finding.steps.size() == finding.mismatch.step) break;
    finding.steps.push_back({.step = finding.steps.size() + 1, .event = event});
    if (const Json* fault = member(event, "fault")) faults.insert(to_plain_text(*fault));
  }
  finding.faults.assign(faults.begin(), faults.end());
  finding.length = finding.original_length = finding.steps.size();
  return finding;
}

// A story is saved before the result that lists it, and a later run lists the earlier findings only as it gets to them.
void salvage(Result& result, const fs::path& folder) {
  const auto is_listed = [&](const Finding& one) {
    const auto is_same = [&](const auto& held) { return held.id == one.id || held.story_file == one.story_file; };
    return std::ranges::any_of(result.findings, is_same) || std::ranges::any_of(result.unconfirmed, is_same) ||
           std::ranges::any_of(result.provisional, is_same) || std::ranges::any_of(result.fixed, is_same) ||
           std::ranges::count(result.accepted, one.id, &Acceptance::id) > 0;
  };
  for (const auto& [shelf, list] :
       {std::pair("findings", &result.findings), std::pair("pending", &result.provisional)}) {
    for (const fs::path& file : files_matching(folder / shelf, "*/story.json")) {
      if (auto finding = finding_from_story(file); finding && !is_listed(*finding))
        list->push_back(std::move(*finding));
    }
  }
}

Result read_output_folder(const fs::path& folder) {
  Result result = is_present(folder / "result.json")
                      ? read_result_file(folder / "result.json")
                      : Result{.interrupted = true, .doubts = {"the run did not finish, and left no result.json"}};
  for (auto* findings : {&result.findings, &result.unconfirmed, &result.provisional}) {
    for (Finding& finding : *findings) relocate(finding.story_file, folder);
  }
  for (Replayed& fixed : result.fixed) relocate(fixed.story_file, folder);
  const bool was_cut_off = result.interrupted && !result.doubts.empty();
  if (was_cut_off) salvage(result, folder);
  for (Finding& finding : result.findings) note_lost_plan(finding);
  return result;
}

void find_output_folders(const fs::path& folder, int levels, std::vector<fs::path>& found) {
  const auto holds = [&](const char* name) { return is_present(folder / name); };
  if (std::ranges::any_of(std::array{"result.json", "findings", "pending", ".lock"}, holds))
    return found.push_back(folder);
  std::error_code ignored;
  std::set<fs::path> inside;
  for (const auto& entry : fs::directory_iterator(folder, ignored)) {
    if (levels > 0 && entry.is_directory(ignored)) inside.insert(entry.path());
  }
  for (const fs::path& one : inside) find_output_folders(one, levels - 1, found);
}

}  // namespace

std::vector<NamedResult> read_runs(const std::vector<std::string>& paths) {
  constexpr int levels_searched = 3;
  std::vector<NamedResult> runs;
  std::set<fs::path> seen;
  for (const std::string& path : paths) {
    std::error_code ignored;
    if (!fs::is_directory(path, ignored)) {
      if (seen.insert(fs::weakly_canonical(path, ignored)).second) runs.push_back({path, read_result_file(path)});
      continue;
    }
    std::vector<fs::path> folders;
    find_output_folders(path, levels_searched, folders);
    if (folders.empty()) throw BadInput("there is no run in " + path, "give the folder that `fuzz` had as --out");
    for (const fs::path& folder : folders) {
      if (seen.insert(fs::weakly_canonical(folder / "result.json", ignored)).second)
        runs.push_back({folder, read_output_folder(folder)});
    }
  }
  return runs;
}

}  // namespace ordeal
