#pragma once

#include "io/files.hpp"

namespace ordeal {

// A new, empty, private folder, removed with this object. What a killed run left behind is removed by the next.
// It is under $TMPDIR if that is set; else, with `in_memory`, on tmpfs where there is room; else under /tmp.
class ScratchFolder {
 public:
  explicit ScratchFolder(bool in_memory);
  ScratchFolder(const ScratchFolder&) = delete;
  ScratchFolder& operator=(const ScratchFolder&) = delete;
  ~ScratchFolder();

  const fs::path& path() const { return path_; }

 private:
  fs::path path_;
};

}  // namespace ordeal
