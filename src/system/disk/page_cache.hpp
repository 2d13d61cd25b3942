#pragma once

#include <functional>

#include "disk/file_call.hpp"
#include "disk/unsynced_file.hpp"
#include "io/files.hpp"

namespace ordeal {

// What a power loss would take from one data folder. Files are known by inode, so a rename, a hard link or a second
// descriptor changes nothing. Like the kernel's, it outlasts the process. Its methods throw MachineryError.
class PageCache {
 public:
  // Before the call runs.
  void note(FileCall call);
  // ordeal itself has written this file.
  void forget(const fs::path& file);
  // Rolls back the files for which `loses` holds, asking in the order in which they were first left unsynced.
  // The others have reached the disk. No process of the service may be left.
  void lose(const fs::path& folder, const std::function<bool(const std::string& name)>& loses);

 private:
  using Inode = std::pair<dev_t, ino_t>;
  struct Entry {
    UnsyncedFile file;
    size_t order = 0;
    bool is_mapped = false;  // any byte can change at any time, so all of them are preserved
  };

  Entry& entry_for(FileCall& call);
  void sync(const Inode& inode);

  std::map<Inode, Entry> entries_;
  size_t entries_made_ = 0;
};

}  // namespace ordeal
