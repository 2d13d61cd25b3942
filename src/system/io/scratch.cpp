#include "io/scratch.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <sys/statvfs.h>

#include <atomic>

#include "io/shared_memory.hpp"

namespace ordeal {
namespace {

constexpr std::string_view scratch_prefix = "ordeal-run-";

fs::path scratch_base(bool in_memory) {
  if (const char* chosen = std::getenv("TMPDIR"); chosen != nullptr && *chosen != '\0') return chosen;
  constexpr uint64_t enough_room = uint64_t{1} << 30U;
  struct statvfs memory{};
  const bool usable = in_memory && statvfs("/dev/shm", &memory) == 0 && access("/dev/shm", W_OK) == 0 &&
                      (memory.f_flag & ST_NOEXEC) == 0 && memory.f_bavail * memory.f_frsize >= enough_room;
  return usable ? "/dev/shm" : "/tmp";
}

// One run's folder. It holds a lock inside it, so a folder whose lock is free has been abandoned.
class ScratchRoot {
 public:
  explicit ScratchRoot(const fs::path& base) {
    remove_abandoned(base);
    std::string name = base / (std::string(scratch_prefix) + "XXXXXX");
    if (mkdtemp(name.data()) == nullptr) throw_system_error("make a folder in " + base.string());
    path_ = fs::canonical(name);
    // Others may pass but not look, for a service that drops to another user.
    chmod(path_.c_str(), S_IRWXU | S_IXGRP | S_IXOTH);
    lock_ = try_lock(path_ / "new-lock");
    chmod((path_ / "new-lock").c_str(), S_IRUSR | S_IWUSR);
    fs::rename(path_ / "new-lock", path_ / "lock");
  }
  ScratchRoot(const ScratchRoot&) = delete;
  ScratchRoot& operator=(const ScratchRoot&) = delete;
  ~ScratchRoot() { remove_tree(path_); }

  const fs::path& path() const { return path_; }

 private:
  static void remove_abandoned(const fs::path& base) {
    std::error_code ignored;
    for (const auto& entry : fs::directory_iterator(base, ignored)) {
      struct stat status{};
      if (!entry.path().filename().string().starts_with(scratch_prefix) || lstat(entry.path().c_str(), &status) != 0 ||
          !S_ISDIR(status.st_mode) || status.st_uid != geteuid()) {
        continue;
      }
      const Descriptor lock(open((entry.path() / "lock").c_str(), O_RDWR | O_NOFOLLOW | O_CLOEXEC));
      if (!lock || flock(lock.get(), LOCK_EX | LOCK_NB) != 0) continue;
      for (fs::directory_iterator folder(entry.path(), ignored), end; folder != end; folder.increment(ignored))
        release_postgres_segment(folder->path());
      remove_tree(entry.path());
    }
  }

  fs::path path_;
  Descriptor lock_;
};

const ScratchRoot& scratch_root(bool in_memory) {
  if (in_memory) {
    static const ScratchRoot root(scratch_base(true));
    return root;
  }
  static const ScratchRoot root(scratch_base(false));
  return root;
}

}  // namespace

ScratchFolder::ScratchFolder(bool in_memory) {
  static std::atomic<uint64_t> made = 0;
  // All of one length, since a path's length can show in a reply.
  path_ = scratch_root(in_memory).path() / fmt::format("{:09}", ++made);
  if (mkdir(path_.c_str(), S_IRWXU) != 0) throw_system_error("make the folder " + path_.string());
}

ScratchFolder::~ScratchFolder() {
  release_postgres_segment(path_);
  remove_tree(path_);
}

}  // namespace ordeal
