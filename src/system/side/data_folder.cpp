#include "side/data_folder.hpp"

#include <fmt/format.h>

#include "core/diagnostic.hpp"
#include "core/json_text.hpp"

namespace ordeal {
namespace {

fs::path path_of_file(const Placement& place, const StartFile& file) {
  return (place.dir() / file.path.expand_text(place.scope())).lexically_normal();
}

std::string start_text(const Program& program, const Scope& scope) {
  std::string text;
  for (const Template* part : program.start_templates()) text += to_text(part->expand(scope));
  return text;
}

bool is_dependency(const Placement& place) {
  const PerSide<Program>& sides = place.plan().programs;
  return &place.program() != &sides.old_side && &place.program() != &sides.new_side;
}

// All that goes into the prepared folder. Empty if it cannot be copied: what `prepare` does to a dependency, or draws
// from the story, is not in the folder.
std::optional<std::string> recipe_of_folder(const Placement& place) {
  const Program& program = place.program();
  const auto is_real = [](const Link& link) {
    return link.has_backend_that(&Backend::program) || link.has_backend_that(&Backend::to);
  };
  const bool may_fill_dependency = !is_dependency(place) && std::ranges::any_of(place.plan().links, is_real);
  if (!program.prepare || program.address || program.needs_shim() ||
      program.start_reads(Template::Hole::Source::seed) || may_fill_dependency) {
    return std::nullopt;
  }
  return fmt::format("{} {} {}", place.plan().file, fmt::ptr(&program),
                     start_text(program, {.vars = place.scope().vars}));
}

}  // namespace

void DataFolder::watch_disk(const std::string& owner) {
  if (!disk_) disk_ = std::make_unique<Disk>(path(), owner);
}

void DataFolder::write_files(const Placement& place, const Program* earlier) const {
  const Scope scope = place.scope();
  for (const StartFile& file : place.program().files) {
    const fs::path target = path_of_file(place, file);
    // After an upgrade the configuration is new's, but data that both were seeded with has moved on and must stay.
    const auto is_same = [&](const StartFile& other) {
      return path_of_file(place, other) == target &&
             (file.copy || other.content.expand_text(scope) == file.content.expand_text(scope));
    };
    if (earlier != nullptr && !file.templated && std::ranges::any_of(earlier->files, is_same)) continue;
    if (!is_inside(path(), target))
      throw MachineryError(fmt::format("the file {} of {} is not under its folder", target.string(), place.name()));
    if (!file.copy) {
      write_file(target, file.content.expand_text(scope));
      continue;
    }
    make_folder(target.parent_path());
    fs::copy(fs::canonical(file.content.expand_text(scope)), target,
             fs::copy_options::recursive | fs::copy_options::skip_existing | fs::copy_options::copy_symlinks);
  }
}

bool DataFolder::copy_prepared(const Placement& place, PreparedFolders& prepared) const {
  const auto recipe = recipe_of_folder(place);
  if (!recipe || !prepared.copy_into(*recipe, path())) return false;
  for (const StartFile& file : place.program().files) {
    if (file.templated) write_file(path_of_file(place, file), file.content.expand_text(place.scope()));
  }
  return true;
}

void DataFolder::offer_as_prepared(const Placement& place, PreparedFolders& prepared) const {
  const auto recipe = recipe_of_folder(place);
  if (!recipe) return;

  // Templated files are written again for each copy, which would undo a change that `prepare` has made to one.
  std::vector<fs::path> written_again;
  for (const StartFile& file : place.program().files) {
    if (!file.templated) continue;
    const std::string content = file.content.expand_text(place.scope());
    if (read_file(written_again.emplace_back(path_of_file(place, file)), content.size()) != content) return;
  }

  std::vector<std::string> own_words{path()};
  const std::string told = start_text(place.program(), place.scope());
  for (const auto& [key, value] : place.scope().place->items()) {
    if (!value.is_number() || told.find(to_text(value)) == std::string::npos) continue;
    // A dependency that is told of another link may have used it.
    if (is_dependency(place) && key.starts_with("link.")) return;
    own_words.push_back(to_text(value));
  }
  prepared.offer(*recipe, path(), place.program().tmpfs, own_words, written_again);
}

}  // namespace ordeal
