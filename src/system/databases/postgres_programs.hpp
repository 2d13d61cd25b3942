#pragma once

#include "io/files.hpp"
#include "io/process.hpp"

namespace ordeal {

// An installed PostgreSQL, and the way to run its programs. They refuse to run as root, so for root they run as
// `nobody`.
class PostgresPrograms {
 public:
  // `bin` is their folder, or the one above it. Without it they are looked for. Throws MachineryError if there are
  // none.
  explicit PostgresPrograms(const std::string& bin);

  const fs::path& folder() const { return folder_; }
  // `words` start with the name of one of the programs.
  std::vector<std::string> command_line(std::vector<std::string> words) const;
  // Makes a file or a folder theirs.
  void hand_over(const fs::path& path) const;
  // For before the first command: finds a way to run them that reaches both them and that folder.
  void find_way_to(const fs::path& data_folder);

 private:
  fs::path folder_;
  std::vector<std::string> launcher_;
};

}  // namespace ordeal
