#pragma once

#include "disk/disk.hpp"
#include "io/scratch.hpp"
#include "side/placement.hpp"
#include "side/prepared.hpp"

namespace ordeal {

// A service's `{{dir}}`: the files that it starts with, and the disk under them.
class DataFolder {
 public:
  explicit DataFolder(bool in_memory) : folder_(in_memory) {}

  const fs::path& path() const { return folder_.path(); }

  // From then on its program, but no hook or probe, runs on a disk that can fail. Until then `disk` is null.
  void watch_disk(const std::string& owner);
  Disk* disk() const { return disk_.get(); }

  // Writes the program's `files`. After an upgrade, `earlier` is the program that ran until now.
  void write_files(const Placement& place, const Program* earlier = nullptr) const;

  // Takes a copy of what `prepare` made for an earlier story. False if there is none.
  bool copy_prepared(const Placement& place, PreparedFolders& prepared) const;
  // For right after `prepare`: lets later stories take a copy, if that would be the same as running it.
  void offer_as_prepared(const Placement& place, PreparedFolders& prepared) const;

 private:
  ScratchFolder folder_;
  std::unique_ptr<Disk> disk_;
};

}  // namespace ordeal
