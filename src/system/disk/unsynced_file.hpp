#pragma once

#include <sys/stat.h>

#include <map>
#include <string>

#include "os/descriptor.hpp"

namespace ordeal {

// The way back from a file as it is to the file as it was at its last sync. Only what gets overwritten is copied,
// so appending costs nothing. Its methods throw MachineryError.
class UnsyncedFile {
 public:
  // Holding the file keeps its inode's number from going to another, whatever becomes of its name.
  UnsyncedFile(Descriptor file, uint64_t synced_size) : file_(std::move(file)), synced_size_(synced_size) {}

  // Before these bytes change.
  void preserve(uint64_t begin, uint64_t end);
  // Before a write that syncs itself, and with it a truncation, but no other write.
  void make_durable(uint64_t begin, uint64_t end, uint64_t present_size);
  // At a sync.
  void start_over();
  void roll_back() const;

  bool is_deleted() const { return status().st_nlink == 0; }

 private:
  struct stat status() const;
  void split_at(uint64_t offset);
  void forget(uint64_t begin, uint64_t end);
  Descriptor reopen(int access) const;

  Descriptor file_;
  uint64_t synced_size_;
  std::map<uint64_t, std::string> synced_bytes_;  // by offset; no two overlap
  uint64_t kept_ = 0;                             // their size in all
};

}  // namespace ordeal
