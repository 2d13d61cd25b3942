#pragma once

#include <linux/seccomp.h>
#include <sys/stat.h>

#include <optional>
#include <string>

#include "os/descriptor.hpp"

namespace ordeal {

constexpr uint64_t end_of_any_file = INT64_MAX;

// What a stopped system call is about to do to a file in the data folder.
struct FileCall {
  enum class Kind {
    write,
    discard,  // a truncation or a hole: it changes content, and needs no room
    sync,
    sync_everything,
    rename,
    map,          // shared and writable
    map_to_read,  // shared, and mprotect could make it writable
  };

  Kind kind = Kind::write;
  Descriptor file;  // opened as a path only
  struct stat status{};
  std::string name;      // relative to the folder
  std::string new_name;  // of a rename
  // The bytes that it may change.
  uint64_t begin = 0;
  uint64_t end = end_of_any_file;
  bool is_durable = false;  // a write that syncs itself
};

// Empty if it touches nothing under `folder`. Reading a process's mappings is slow, so mprotect is looked into only
// with `any_mapped`. Throws MachineryError if there is no telling.
std::optional<FileCall> decode_file_call(const seccomp_notif& stopped, const std::string& folder, bool any_mapped);

}  // namespace ordeal
