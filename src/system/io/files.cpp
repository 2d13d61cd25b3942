#include "io/files.hpp"

#include <fcntl.h>
#include <fnmatch.h>
#include <sys/file.h>
#include <sys/stat.h>

#include <algorithm>
#include <array>

#include "ordeal/ordeal.hpp"

namespace ordeal {
namespace {

const char* linked_resources = nullptr;

bool write_whole(const Descriptor& file, std::string_view content) {
  while (file && !content.empty()) {
    const ssize_t count = write(file.get(), content.data(), content.size());
    if (count < 0 && errno != EINTR) return false;
    content.remove_prefix(static_cast<size_t>(std::max<ssize_t>(count, 0)));
  }
  return static_cast<bool>(file);
}

void unlock_folders(const fs::path& folder) {
  std::error_code ignored;
  if (!fs::is_directory(fs::symlink_status(folder, ignored))) return;
  chmod(folder.c_str(), S_IRWXU);
  for (const auto& entry : fs::directory_iterator(folder, ignored)) unlock_folders(entry.path());
}

}  // namespace

std::optional<std::string> read_file(const fs::path& path, size_t limit, size_t offset) {
  const Descriptor file(open(path.c_str(), O_RDONLY | O_CLOEXEC));
  if (!file && is_lack_of_resources(errno)) throw_system_error("read " + path.string());
  if (!file || (offset > 0 && lseek(file.get(), static_cast<off_t>(offset), SEEK_SET) < 0)) return std::nullopt;
  std::string content;
  std::array<char, 16384> block;
  while (content.size() <= limit) {
    const ssize_t count = read(file.get(), block.data(), std::min(block.size(), limit + 1 - content.size()));
    if (count == 0) break;
    if (count < 0 && errno != EINTR) return std::nullopt;
    content.append(block.data(), static_cast<size_t>(std::max<ssize_t>(count, 0)));
  }
  return content;
}

void make_folder(const fs::path& path) {
  std::error_code error;
  if (!path.empty()) fs::create_directories(path, error);
  errno = error.value();
  if (error) throw_system_error("make the folder " + path.string());
}

void write_file(const fs::path& path, std::string_view content) {
  make_folder(path.parent_path());
  const Descriptor file(open(path.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_NOFOLLOW | O_CLOEXEC, 0666));
  if (!write_whole(file, content)) throw_system_error("write " + path.string());
}

void write_file_atomically(const fs::path& path, std::string_view content) {
  std::error_code ignored;
  const fs::file_status status = fs::status(path, ignored);
  // Such as /dev/stdout, which a rename would replace.
  if (fs::exists(status) && !fs::is_regular_file(status)) {
    if (!write_whole(Descriptor(open(path.c_str(), O_WRONLY | O_CLOEXEC)), content))
      throw_system_error("write " + path.string());
    return;
  }
  make_folder(path.parent_path());
  const fs::path target = fs::exists(status) ? fs::canonical(path) : path;
  const fs::path draft =
      target.parent_path() / ("." + target.filename().string() + ".draft" + std::to_string(gettid()));
  const Descriptor file(open(draft.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_NOFOLLOW | O_CLOEXEC, 0666));
  if (file && fs::exists(status)) fchmod(file.get(), static_cast<mode_t>(status.permissions()));
  if (write_whole(file, content) && fsync(file.get()) == 0 && rename(draft.c_str(), target.c_str()) == 0) return;
  const int error = errno;
  unlink(draft.c_str());
  errno = error;
  throw_system_error("write " + path.string());
}

void remove_tree(const fs::path& path) {
  std::error_code error;
  fs::remove_all(path, error);
  if (!error) return;
  unlock_folders(path);
  fs::remove_all(path, error);
}

bool is_inside(const fs::path& root, const fs::path& path) {
  std::error_code error;
  const fs::path real = fs::weakly_canonical(path, error);
  return !error && std::mismatch(root.begin(), root.end(), real.begin(), real.end()).first == root.end();
}

bool glob_matches(const std::string& glob, const std::string& name) {
  const std::string pattern = fs::path(glob).lexically_normal();
  if (pattern.starts_with("**/") && fnmatch(pattern.c_str() + 3, name.c_str(), 0) == 0) return true;
  // `**` crosses folders, as `*` does without FNM_PATHNAME.
  return fnmatch(pattern.c_str(), name.c_str(), pattern.find("**") == std::string::npos ? FNM_PATHNAME : 0) == 0;
}

std::vector<fs::path> files_matching(const fs::path& root, const std::string& glob) {
  const fs::path pattern =
      fs::absolute(root / glob).lexically_normal().lexically_relative(fs::absolute(root).lexically_normal());
  std::vector<fs::path> files;
  std::error_code error;
  for (fs::recursive_directory_iterator entry(root, fs::directory_options::skip_permission_denied, error), end;
       !error && entry != end; entry.increment(error)) {
    if (fs::is_regular_file(entry->symlink_status(error)) &&
        glob_matches(pattern, entry->path().lexically_relative(root)))
      files.push_back(entry->path());
  }
  throw_if_lack_of_resources(error.value(), "list " + root.string());
  std::ranges::sort(files);
  return files;
}

Descriptor try_lock(const fs::path& path) {
  Descriptor file(open(path.c_str(), O_RDWR | O_CREAT | O_NOFOLLOW | O_CLOEXEC, 0666));
  if (!file) throw_system_error("open " + path.string());
  return flock(file.get(), LOCK_EX | LOCK_NB) == 0 ? std::move(file) : Descriptor();
}

bool detail::use_resources(const char* folder) noexcept {
  linked_resources = folder;
  return true;
}

fs::path resource_folder() {
  std::error_code ignored;
  if (linked_resources != nullptr && fs::exists(linked_resources, ignored)) return linked_resources;
  const fs::path beside = fs::read_symlink("/proc/self/exe", ignored).parent_path();
  const bool is_build_folder = fs::exists(beside / "lib/ordeal/adapters", ignored);
  return (is_build_folder ? beside : beside.parent_path()) / "lib/ordeal";
}

}  // namespace ordeal
