#include "disk/caller.hpp"

#include <fcntl.h>
#include <sys/uio.h>

#include <array>
#include <climits>
#include <fstream>
#include <sstream>

#include "io/files.hpp"
#include "io/process_table.hpp"

namespace ordeal {
namespace {

// The entries of a process that is dying belong to root, which is no refusal.
void throw_if_barred(pid_t thread) {
  const int error = errno;
  if (error != EACCES && error != EPERM && error != EMFILE && error != ENFILE) return;
  if (status_of(thread).value_or(ProcessStatus{.is_exiting = error != EMFILE && error != ENFILE}).is_exiting) return;
  errno = error;
  throw_system_error("look into one of its processes");
}

}  // namespace

std::string target_of(const std::string& proc_link) {
  std::array<char, PATH_MAX> text;
  const ssize_t size = readlink(proc_link.c_str(), text.data(), text.size());
  return {text.data(), static_cast<size_t>(std::max<ssize_t>(size, 0))};
}

std::string proc_link_of(const Descriptor& own) { return "/proc/self/fd/" + std::to_string(own.get()); }

std::string Caller::file_of(uint64_t descriptor) const {
  const std::string link = proc_ + "/fd/" + std::to_string(static_cast<int>(descriptor));
  const std::string target = target_of(link);
  if (target.empty()) throw_if_barred(thread_);
  // Most writes are to sockets and pipes, and end here.
  return target.starts_with('/') ? link : "";
}

std::string Caller::file_named(uint64_t folder_descriptor, uint64_t text_address) const {
  std::array<char, PATH_MAX + 1> text{};
  read(text_address, std::as_writable_bytes(std::span(text).first(PATH_MAX)));
  const std::string name = text.data();
  if (name.empty()) return {};
  for (const std::string_view own : {"/proc/self/fd/", "/dev/fd/"}) {
    if (name.starts_with(own)) return proc_ + "/fd/" + name.substr(own.size());
  }
  if (name.starts_with('/')) return proc_ + "/root" + name;
  const int folder = static_cast<int>(folder_descriptor);
  return proc_ + (folder == AT_FDCWD ? "/cwd" : "/fd/" + std::to_string(folder)) + "/" + name;
}

std::string Caller::file_shared_at(uint64_t address) const {
  std::ifstream maps(proc_ + "/maps");
  if (!maps) throw_if_barred(thread_);
  for (std::string line; std::getline(maps, line);) {
    uint64_t begin = 0;
    uint64_t end = 0;
    char dash = 0;
    std::string access;
    std::istringstream(line) >> std::hex >> begin >> dash >> end >> access;
    if (address < begin || address >= end) continue;
    const size_t path = line.find('/');
    return access.ends_with('s') && path != std::string::npos ? line.substr(path) : "";
  }
  return {};
}

Caller::Opening Caller::opening_of(uint64_t descriptor) const {
  const auto text = read_file(proc_ + "/fdinfo/" + std::to_string(static_cast<int>(descriptor)), 100);
  if (!text) throw_if_barred(thread_);
  Opening opening;
  std::string label;
  std::istringstream(text.value_or("")) >> label >> opening.position >> label >> std::oct >> opening.flags;
  return opening;
}

size_t Caller::read(uint64_t address, std::span<std::byte> bytes) const {
  const iovec here{bytes.data(), bytes.size()};
  const iovec there{reinterpret_cast<void*>(address), bytes.size()};  // NOLINT(performance-no-int-to-ptr)
  const ssize_t count = process_vm_readv(thread_, &here, 1, &there, 1, 0);
  if (count < 0) throw_if_barred(thread_);
  return static_cast<size_t>(std::max<ssize_t>(count, 0));
}

}  // namespace ordeal
