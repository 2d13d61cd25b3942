#include "side/prepared.hpp"

#include <algorithm>

#include "core/diagnostic.hpp"
#include "io/run_command.hpp"

namespace ordeal {
namespace {

constexpr size_t most_prepared_folders = 8;
constexpr size_t most_prepared_bytes = size_t{256} << 20U;

// cp keeps owners, modes, times, hard links and holes.
CommandResult copy_folder(const fs::path& from, const fs::path& to) {
  return run_command({{"cp", "-a", from / ".", to}, "/"}, "", deadline_in(std::chrono::minutes(2)), 1U << 20U);
}

bool has_copied(const CommandResult& result) { return result.end == CommandResult::End::exited && result.exit == 0; }

// A port's digits inside a longer number are not the port.
bool mentions(std::string_view text, const std::string& word) {
  const auto is_digit = [&](size_t at) { return at < text.size() && text[at] >= '0' && text[at] <= '9'; };
  for (size_t at = text.find(word); at != std::string_view::npos; at = text.find(word, at + 1)) {
    if (!is_digit(at - 1) && !is_digit(at + word.size())) return true;
  }
  return false;
}

bool can_be_moved(const fs::path& folder, const std::vector<std::string>& own_words,
                  const std::vector<fs::path>& written_again) {
  std::error_code error;
  size_t room = most_prepared_bytes;
  bool has_made_something = false;
  for (fs::recursive_directory_iterator entry(folder, error), end; !error && entry != end; entry.increment(error)) {
    if (std::ranges::count(written_again, entry->path()) > 0) continue;
    const fs::file_status status = entry->symlink_status(error);
    std::optional<std::string> content;
    if (fs::is_directory(status)) content = "";
    if (fs::is_symlink(status)) content = fs::read_symlink(*entry, error);
    if (fs::is_regular_file(status)) content = read_file(*entry, room);
    if (!content || content->size() > room) return false;
    room -= content->size();
    const std::string name = entry->path().filename();
    const auto is_here = [&](const std::string& word) { return mentions(*content, word) || mentions(name, word); };
    if (std::ranges::any_of(own_words, is_here)) return false;
    has_made_something = has_made_something || !fs::is_directory(status);
  }
  // A `prepare` that leaves nothing here has done its work somewhere else.
  return !error && has_made_something;
}

}  // namespace

bool PreparedFolders::copy_into(const std::string& recipe, const fs::path& folder) {
  std::unique_lock lock(mutex_);
  const auto found = folders_.find(recipe);
  if (found == folders_.end() || !found->second) return false;
  const fs::path source = found->second->path();
  lock.unlock();
  const CommandResult result = copy_folder(source, folder);
  if (!has_copied(result)) throw MachineryError("cannot copy a prepared folder: " + result.err);
  return true;
}

void PreparedFolders::offer(const std::string& recipe, const fs::path& folder, bool in_memory,
                            const std::vector<std::string>& own_words, const std::vector<fs::path>& written_again) {
  std::unique_lock lock(mutex_);
  if (folders_.size() == most_prepared_folders || !folders_.try_emplace(recipe).second) return;
  lock.unlock();
  if (!can_be_moved(folder, own_words, written_again)) return;
  auto kept = std::make_unique<ScratchFolder>(in_memory);
  if (!has_copied(copy_folder(folder, kept->path()))) return;
  lock.lock();
  folders_[recipe] = std::move(kept);
}

}  // namespace ordeal
