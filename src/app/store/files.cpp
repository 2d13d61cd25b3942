#include "store/files.hpp"

#include <fmt/format.h>
#include <re2/re2.h>

#include <mutex>

#include "core/bytes.hpp"

namespace ordeal {
namespace {

std::function<void(const Diagnostic&)> show_warning;

void pass_on_warnings(const Document& document) {
  static std::mutex showing;
  static std::set<std::string> shown;
  const std::scoped_lock lock(showing);
  for (const Diagnostic& one : document.warnings()) {
    if (show_warning && shown.insert(fmt::format("{}:{}:{}", one.file, one.line, one.column)).second) show_warning(one);
  }
}

bool may_hold_story(const fs::path& file) {
  const std::string name = to_lower(file.filename().string());
  // A finding's folder holds its story twice, and an output folder holds more than stories.
  if (name.starts_with('.') || (name == "original.json" && fs::exists(file.parent_path() / "story.json"))) return false;
  return name.ends_with(".json") || name.ends_with(".yaml") || name.ends_with(".yml");
}

bool is_something_else(const Json& value) {
  const bool is_story = member_or_null(value, "events").is_array();
  return !is_story && std::ranges::any_of(std::array{"operations", "extends", "status", "accepted", "entries",
                                                     "contract", "openapi", "swagger"},
                                          [&](const char* key) { return member(value, key) != nullptr; });
}

std::vector<fs::path> stories_in(const fs::path& folder) {
  // Only an output folder's findings are meant, not what it has set aside.
  const fs::path root =
      fs::exists(folder / "result.json") && fs::exists(folder / "findings") ? folder / "findings" : folder;
  std::vector<fs::path> files;
  for (fs::recursive_directory_iterator entry(root, fs::directory_options::skip_permission_denied), end; entry != end;
       ++entry) {
    if (entry->path().filename().string().starts_with('.')) entry.disable_recursion_pending();
    if (entry->is_regular_file() && may_hold_story(entry->path())) files.push_back(entry->path());
  }
  std::ranges::sort(files);
  return files;
}

class StoryLoader {
 public:
  StoryLoader(std::string plan_file, VarSettings set) : plan_file_(std::move(plan_file)), set_(std::move(set)) {}

  void load(const fs::path& file, bool in_folder) {
    try {
      Document document = read_document(file);
      if (in_folder && is_something_else(document.value())) return;
      pass_on_warnings(document);
      const PlanReference reference = plan_reference(document);
      if (reference.file.empty() && plan_file_.empty()) {
        throw BadInput(file.string() + " names no plan", R"(give it a "plan", or use --plan FILE)");
      }
      fs::path plan_file = plan_file_.empty() ? file.parent_path() / reference.file : fs::path(plan_file_);
      if (plan_file_.empty() && !fs::exists(plan_file)) {
        Field(document)["plan"].complain("there is no plan at " + plan_file.string(),
                                         "it is relative to the story; --plan FILE overrides it");
        document.throw_if_bad();
      }
      if (std::error_code error; fs::equivalent(plan_file, plan_file.lexically_normal(), error))
        plan_file = plan_file.lexically_normal();
      auto& plan = plans_[plan_file.string() + '\n' + to_text(reference.vars)];
      if (!plan) plan = read_plan(plan_file, {reference.vars, set_});
      stories.push_back({file, plan, load_story(document, *plan)});
      pass_on_warnings(document);
    } catch (const BadInput& bad) {
      for (const Diagnostic& one : bad.diagnostics) {
        if (said_.insert(fmt::format("{}:{}:{}:{}", one.file, one.line, one.column, one.message)).second)
          problems.push_back(one);
      }
    }
  }

  std::vector<StoryFile> stories;
  std::vector<Diagnostic> problems;

 private:
  std::string plan_file_;
  VarSettings set_;
  std::map<std::string, std::shared_ptr<const Plan>> plans_;
  std::set<std::string> said_;
};

}  // namespace

void show_warnings_with(std::function<void(const Diagnostic&)> show) { show_warning = std::move(show); }

std::string read_input(const fs::path& file, size_t limit) {
  auto bytes = read_file(file, limit);
  if (!bytes) throw BadInput(fmt::format("cannot read {}: {}", file.string(), std::generic_category().message(errno)));
  return std::move(*bytes);
}

Document read_document(const fs::path& file) try {
  return {file.string(), read_input(file, max_document_bytes)};
} catch (const std::bad_alloc&) {
  throw BadInput("there is not enough memory to read " + file.string());
}

void refuse_later_format(const fs::path& file, const std::string& hint) {
  // The version comes first in every stored file, and a result or a corpus can be large.
  constexpr size_t head_bytes = 256;
  static const RE2 version_pattern(R"(^\s*\{\s*"ordeal"\s*:\s*(\d+))");
  uint64_t version = 0;
  if (RE2::PartialMatch(read_file(file, head_bytes).value_or(""), version_pattern, &version) &&
      version > format_version) {
    throw BadInput(fmt::format("{}: format version {} is not supported", file.string(), version),
                   fmt::format("this release reads version {}; {}", format_version, hint));
  }
}

std::shared_ptr<const Plan> read_plan(const fs::path& file, const Overrides& overrides) {
  Document document = read_document(file);
  pass_on_warnings(document);
  const Surroundings surroundings{.plan_dir = fs::weakly_canonical(fs::absolute(file).parent_path()),
                                  .adapters_dir = resource_folder() / "adapters",
                                  .environment = [](const std::string& name) -> std::optional<std::string> {
                                    const char* value = std::getenv(name.c_str());
                                    return value != nullptr ? std::optional<std::string>(value) : std::nullopt;
                                  },
                                  .read_file = [](const std::string& path) -> std::optional<std::string> {
                                    auto text = read_file(path, max_document_bytes);
                                    return text && text->size() <= max_document_bytes ? text : std::nullopt;
                                  },
                                  .exists = [](const std::string& path) { return access(path.c_str(), R_OK) == 0; }};
  auto plan = load_plan(document, surroundings, overrides);
  pass_on_warnings(document);  // those of the files that it extends
  return plan;
}

std::vector<StoryFile> read_stories(const std::vector<std::string>& paths, const std::string& plan_file,
                                    const VarSettings& set) {
  StoryLoader loader(plan_file, set);
  for (const std::string& path : paths) {
    if (std::error_code ignored; !fs::is_directory(path, ignored)) {
      loader.load(path, false);
      continue;
    }
    const size_t before = loader.stories.size() + loader.problems.size();
    for (const fs::path& file : stories_in(path)) loader.load(file, true);
    if (loader.stories.size() + loader.problems.size() == before)
      loader.problems.push_back({"there is no story in " + path});
  }
  if (!loader.problems.empty()) throw BadInput(std::move(loader.problems));
  return std::move(loader.stories);
}

void write_story(const fs::path& file, Story story, const Plan& plan) {
  const fs::path folder = fs::weakly_canonical(fs::absolute(file).parent_path());
  story.plan = (fs::path(plan.dir) / fs::path(plan.file).filename()).lexically_relative(folder);
  write_file_atomically(file, to_pretty_text(story_to_json(story)));
}

}  // namespace ordeal
