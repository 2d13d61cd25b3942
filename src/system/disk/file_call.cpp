#include "disk/file_call.hpp"

#include <fcntl.h>
#include <seccomp.h>
#include <sys/mman.h>
#include <sys/uio.h>

#include <climits>
#include <filesystem>
#include <vector>

#include "core/diagnostic.hpp"
#include "disk/caller.hpp"

namespace ordeal {
namespace {

class CallDecoder {
 public:
  using Kind = FileCall::Kind;
  using Decoded = std::optional<FileCall>;

  CallDecoder(const seccomp_notif& stopped, const std::string& folder)
      : caller_(static_cast<pid_t>(stopped.pid)), args_(stopped.data.args), folder_(folder) {}

  Decoded decode(int number, bool any_mapped) const {
    constexpr auto here = static_cast<uint64_t>(AT_FDCWD);
    switch (number) {
      case SCMP_SYS(write): return write(args_[0], at_position, args_[2]);
      case SCMP_SYS(pwrite64): return write(args_[0], args_[3], args_[2]);
      case SCMP_SYS(writev): return write_parts(at_position, 0);
      case SCMP_SYS(pwritev): return write_parts(args_[3], 0);
      case SCMP_SYS(pwritev2): return write_parts(args_[3], args_[5]);
      case SCMP_SYS(sendfile): return write(args_[0], at_position, args_[3]);
      case SCMP_SYS(splice):
      case SCMP_SYS(copy_file_range): return write(args_[2], args_[3] != 0 ? word_at(args_[3]) : at_position, args_[4]);
      case SCMP_SYS(fallocate): return allocate();

      case SCMP_SYS(ftruncate): return truncate(caller_.file_of(args_[0]), args_[1]);
      case SCMP_SYS(truncate): return truncate(caller_.file_named(here, args_[0]), args_[1]);
      case SCMP_SYS(creat):
      case SCMP_SYS(open): return truncate(caller_.file_named(here, args_[0]), 0);
      case SCMP_SYS(openat2):
        if ((word_at(args_[2]) & O_TRUNC) == 0) return std::nullopt;
        [[fallthrough]];
      case SCMP_SYS(openat): return truncate(caller_.file_named(args_[0], args_[1]), 0);

      case SCMP_SYS(fsync):
      case SCMP_SYS(fdatasync): return on(caller_.file_of(args_[0]), Kind::sync);
      case SCMP_SYS(msync): return on(caller_.file_shared_at(args_[0]), Kind::sync);
      case SCMP_SYS(sync):
      case SCMP_SYS(syncfs): return on(folder_, Kind::sync_everything);

      case SCMP_SYS(rename): return rename(caller_.file_named(here, args_[0]), caller_.file_named(here, args_[1]));
      case SCMP_SYS(renameat):
      case SCMP_SYS(renameat2):
        return rename(caller_.file_named(args_[0], args_[1]), caller_.file_named(args_[2], args_[3]));

      case SCMP_SYS(mmap):
        if ((args_[3] & MAP_ANONYMOUS) != 0) return std::nullopt;
        return on(caller_.file_of(args_[4]), (args_[2] & PROT_WRITE) != 0 ? Kind::map : Kind::map_to_read);
      case SCMP_SYS(mprotect): return any_mapped ? on(caller_.file_shared_at(args_[0]), Kind::map) : std::nullopt;
      default: return std::nullopt;
    }
  }

 private:
  static constexpr uint64_t at_position = UINT64_MAX;  // as pwritev2 has it

  static Descriptor open_path(const std::string& path) {
    Descriptor file(path.empty() ? -1 : open(path.c_str(), O_PATH | O_CLOEXEC));
    if (!file && !path.empty() && (errno == EMFILE || errno == ENFILE)) throw_system_error("open one of its files");
    return file;
  }

  // Empty if it is outside. The kernel has resolved every symlink on the way.
  std::string name_of(const Descriptor& file) const {
    const std::string path = file ? target_of(proc_link_of(file)) : "";
    if (path == folder_) return ".";
    return path.starts_with(folder_) && path[folder_.size()] == '/' ? path.substr(folder_.size() + 1) : "";
  }

  Decoded on(const std::string& path, Kind kind) const {
    FileCall call{.kind = kind, .file = open_path(path)};
    call.name = name_of(call.file);
    if (call.name.empty() || fstat(call.file.get(), &call.status) != 0) return std::nullopt;
    const bool is_sync = kind == Kind::sync || kind == Kind::sync_everything;
    return S_ISREG(call.status.st_mode) || is_sync ? Decoded(std::move(call)) : std::nullopt;
  }

  uint64_t word_at(uint64_t address) const {
    uint64_t word = 0;
    caller_.read(address, std::as_writable_bytes(std::span(&word, 1)));
    return word;
  }

  static void set_range(FileCall& call, uint64_t begin, uint64_t length) {
    call.begin = std::min(begin, end_of_any_file);
    call.end = call.begin + std::min(length, end_of_any_file - call.begin);
  }

  Decoded write(uint64_t descriptor, uint64_t offset, uint64_t length, uint64_t flags = 0) const {
    Decoded call = length > 0 ? on(caller_.file_of(descriptor), Kind::write) : std::nullopt;
    if (!call) return call;
    const Caller::Opening opening = caller_.opening_of(descriptor);
    if (offset == at_position) offset = opening.position;
    if ((opening.flags & O_APPEND) != 0 || (flags & RWF_APPEND) != 0)
      offset = static_cast<uint64_t>(call->status.st_size);
    set_range(*call, offset, length);
    call->is_durable = (opening.flags & O_DSYNC) != 0 || (flags & (RWF_DSYNC | RWF_SYNC)) != 0;
    return call;
  }

  Decoded write_parts(uint64_t offset, uint64_t flags) const {
    if (caller_.file_of(args_[0]).empty()) return std::nullopt;
    std::vector<iovec> parts(std::min<uint64_t>(args_[2], IOV_MAX));
    caller_.read(args_[1], std::as_writable_bytes(std::span(parts)));
    uint64_t length = 0;
    for (const iovec& part : parts) length += part.iov_len;
    return write(args_[0], offset, length, flags);
  }

  Decoded allocate() const {
    const uint64_t mode = args_[1];
    const bool frees = (mode & (FALLOC_FL_PUNCH_HOLE | FALLOC_FL_COLLAPSE_RANGE)) != 0;
    const bool shifts = (mode & (FALLOC_FL_COLLAPSE_RANGE | FALLOC_FL_INSERT_RANGE)) != 0;
    const bool zeroes = frees || (mode & FALLOC_FL_ZERO_RANGE) != 0;
    Decoded call = on(caller_.file_of(args_[0]), frees ? Kind::discard : Kind::write);
    if (call) set_range(*call, args_[2], shifts ? end_of_any_file : zeroes ? args_[3] : 0);
    return call;
  }

  Decoded truncate(const std::string& path, uint64_t size) const {
    Decoded call = on(path, Kind::discard);
    if (call) set_range(*call, size, end_of_any_file);
    return call;
  }

  // A rename acts on the last part of each path itself, be that a symlink or nothing yet.
  Decoded rename(const std::filesystem::path& from, const std::filesystem::path& to) const {
    const auto entry_name = [&](const std::filesystem::path& path) {
      const std::filesystem::path entry = path.has_filename() ? path : path.parent_path();
      const std::string parent = name_of(open_path(entry.parent_path()));
      return parent.empty() ? "" : (parent == "." ? "" : parent + "/") + entry.filename().string();
    };
    FileCall call{.kind = Kind::rename, .name = entry_name(from), .new_name = entry_name(to)};
    return call.name.empty() && call.new_name.empty() ? std::nullopt : Decoded(std::move(call));
  }

  Caller caller_;
  std::span<const __u64, 6> args_;
  const std::string& folder_;
};

}  // namespace

std::optional<FileCall> decode_file_call(const seccomp_notif& stopped, const std::string& folder, bool any_mapped) {
  if (stopped.data.arch != seccomp_arch_native()) throw MachineryError("it runs a program of another architecture");
  return CallDecoder(stopped, folder).decode(stopped.data.nr, any_mapped);
}

}  // namespace ordeal
