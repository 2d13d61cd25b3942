// A service's data folder, up to its first start.

#include <fmt/format.h>

#include "core/json_text.hpp"
#include "side/service.hpp"

namespace ordeal {
namespace {

constexpr Duration least_prepare_time = std::chrono::seconds(120);

}  // namespace

std::optional<StartFailure> Service::fill_folder(PreparedFolders* prepared) {
  // What `prepare` does to a dependency, or draws from the story, is not in the folder to be copied.
  const auto is_real = [](const Link& link) { return link.program || link.to; };
  const bool is_side =
      std::ranges::none_of(plan_.links, [&](const Link& link) { return link.program && &*link.program == program_; });
  const auto start_text = [&](const Scope& scope) {
    std::string text;
    for (const Template* part : program_->start_templates()) text += to_text(part->expand(scope));
    return text;
  };
  const bool may_copy = prepared != nullptr && program_->prepare && !program_->address && !program_->needs_shim() &&
                        !program_->start_reads(Template::Hole::Source::seed) &&
                        !(is_side && std::ranges::any_of(plan_.links, is_real));
  const std::string recipe =
      may_copy ? fmt::format("{} {} {}", plan_.file, fmt::ptr(program_), start_text({.vars = vars_})) : "";
  const auto path_of = [&](const StartFile& file) {
    return (dir() / file.path.expand_text(scope())).lexically_normal();
  };
  if (may_copy && prepared->copy_into(recipe, dir())) {
    for (const StartFile& file : program_->files) {
      if (file.templated) write_file(path_of(file), file.content.expand_text(scope()));
    }
    return std::nullopt;
  }

  write_files(nullptr);
  if (!program_->prepare) return std::nullopt;
  const CommandResult result = run(*program_->prepare, scope(), std::max(program_->ready_within, least_prepare_time));
  log_.append(result.out);
  if (result.end != CommandResult::End::exited || result.exit != 0)
    return failure(expand_command(*program_->prepare, scope()), "`prepare` failed: " + result.description, 0);
  if (!may_copy || !leftovers_.empty()) return std::nullopt;

  std::vector<fs::path> written_again;
  for (const StartFile& file : program_->files) {
    if (!file.templated) continue;
    const std::string content = file.content.expand_text(scope());
    if (read_file(written_again.emplace_back(path_of(file)), content.size()) != content) return std::nullopt;
  }
  std::vector<std::string> own_words{dir()};
  const std::string told = start_text(scope());
  for (const auto& [key, value] : place_.items()) {
    if (!value.is_number() || told.find(to_text(value)) == std::string::npos) continue;
    // A dependency that is told of another link may have used it.
    if (!is_side && key.starts_with("link.")) return std::nullopt;
    own_words.push_back(to_text(value));
  }
  prepared->offer(recipe, dir(), program_->tmpfs, own_words, written_again);
  return std::nullopt;
}

}  // namespace ordeal
