#include "disk/unsynced_file.hpp"

#include <fcntl.h>

#include "core/diagnostic.hpp"
#include "disk/caller.hpp"

namespace ordeal {

void UnsyncedFile::preserve(uint64_t begin, uint64_t end) {
  constexpr uint64_t most_kept = uint64_t{256} << 20U;
  end = std::min(end, synced_size_);
  if (begin >= end) return;
  Descriptor source;
  auto next = synced_bytes_.upper_bound(begin);
  if (next != synced_bytes_.begin()) begin = std::max(begin, std::prev(next)->first + std::prev(next)->second.size());
  // What is kept already is older, so only the gaps are filled.
  for (; begin < end; ++next) {
    const uint64_t gap_end = next == synced_bytes_.end() ? end : std::min(end, next->first);
    if (begin < gap_end) {
      if (kept_ + (gap_end - begin) > most_kept)
        throw MachineryError("over 256 MiB of one file is overwritten or mapped, and not synced");
      if (!source) source = reopen(O_RDONLY);
      std::string bytes(gap_end - begin, '\0');
      if (pread(source.get(), bytes.data(), bytes.size(), static_cast<off_t>(begin)) < 0)
        throw_system_error("read one of its files");
      kept_ += bytes.size();
      synced_bytes_.emplace(begin, std::move(bytes));
    }
    if (next == synced_bytes_.end()) break;
    begin = next->first + next->second.size();
  }
}

void UnsyncedFile::make_durable(uint64_t begin, uint64_t end, uint64_t present_size) {
  synced_size_ = std::max(std::min(synced_size_, present_size), end);
  forget(begin, end);
  forget(synced_size_, UINT64_MAX);
}

void UnsyncedFile::start_over() {
  synced_size_ = static_cast<uint64_t>(status().st_size);
  forget(0, UINT64_MAX);
}

void UnsyncedFile::split_at(uint64_t offset) {
  const auto next = synced_bytes_.lower_bound(offset);
  if (next == synced_bytes_.begin()) return;
  auto& [begin, bytes] = *std::prev(next);
  if (begin + bytes.size() <= offset) return;
  synced_bytes_.emplace(offset, bytes.substr(offset - begin));
  bytes.resize(offset - begin);
}

void UnsyncedFile::forget(uint64_t begin, uint64_t end) {
  split_at(begin);
  split_at(end);
  for (auto part = synced_bytes_.lower_bound(begin); part != synced_bytes_.end() && part->first < end;) {
    kept_ -= part->second.size();
    part = synced_bytes_.erase(part);
  }
}

void UnsyncedFile::roll_back() const {
  const Descriptor target = reopen(O_WRONLY);
  bool done = ftruncate(target.get(), static_cast<off_t>(synced_size_)) == 0;
  for (const auto& [offset, bytes] : synced_bytes_)
    done = done && pwrite(target.get(), bytes.data(), bytes.size(), static_cast<off_t>(offset)) == std::ssize(bytes);
  if (!done) throw_system_error("take back what was written to a file");
}

struct stat UnsyncedFile::status() const {
  struct stat now{};
  if (fstat(file_.get(), &now) != 0) throw_system_error("look at one of its files");
  return now;
}

// A file's mode may forbid what its writer's descriptor still allows.
Descriptor UnsyncedFile::reopen(int access) const {
  const std::string link = proc_link_of(file_);
  Descriptor opened(open(link.c_str(), access | O_CLOEXEC));
  if (!opened && errno == EACCES) {
    const mode_t mode = status().st_mode & ALLPERMS;
    chmod(link.c_str(), mode | S_IRUSR | S_IWUSR);
    opened = Descriptor(open(link.c_str(), access | O_CLOEXEC));
    chmod(link.c_str(), mode);
  }
  if (!opened) throw_system_error("open one of its files");
  return opened;
}

}  // namespace ordeal
