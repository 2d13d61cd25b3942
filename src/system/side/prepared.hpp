#pragma once

#include <map>
#include <memory>
#include <mutex>

#include "io/scratch.hpp"

namespace ordeal {

// Data folders as `prepare` left them, so that later stories can take a copy. All of a run's jobs share them.
class PreparedFolders {
 public:
  // False if there is none yet, or it proved unsafe.
  bool copy_into(const std::string& recipe, const fs::path& folder);
  // Keeps a copy, unless it would be wrong elsewhere: `own_words` are what is true of this folder alone, such as
  // its path and ports, and may stand only in the files that are `written_again` for each copy.
  void offer(const std::string& recipe, const fs::path& folder, bool in_memory,
             const std::vector<std::string>& own_words, const std::vector<fs::path>& written_again);

 private:
  std::mutex mutex_;
  std::map<std::string, std::unique_ptr<ScratchFolder>> folders_;  // null while it is being copied, or if unsafe
};

}  // namespace ordeal
