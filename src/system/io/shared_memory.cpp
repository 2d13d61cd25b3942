#include "io/shared_memory.hpp"

#include <fcntl.h>
#include <sys/shm.h>
#include <sys/stat.h>

#include <array>

namespace ordeal {

// The pid file names the segment too, but only a moment after it was made, and the server may be killed in between. So
// it is found as the server finds it, by the first free key from the folder's inode number on.
void release_postgres_segment(const fs::path& data_folder) noexcept {
  constexpr ino_t keys_tried = 16;
  const Descriptor folder(open(data_folder.c_str(), O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC));
  const Descriptor pid_file(openat(folder.get(), "postmaster.pid", O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC));
  std::array<char, 16> first_line{};
  struct stat status{};
  if (!pid_file || read(pid_file.get(), first_line.data(), first_line.size() - 1) <= 0 ||
      fstat(folder.get(), &status) != 0)
    return;
  // A server that runs for one user, as under initdb, writes its pid with a minus.
  const long server = std::labs(std::strtol(first_line.data(), nullptr, 10));
  for (ino_t key = status.st_ino; key < status.st_ino + keys_tried; ++key) {
    const int segment = shmget(static_cast<key_t>(key), 0, 0);
    shmid_ds facts{};
    if (segment >= 0 && shmctl(segment, IPC_STAT, &facts) == 0 && facts.shm_cpid == server)
      shmctl(segment, IPC_RMID, nullptr);
  }
}

}  // namespace ordeal
