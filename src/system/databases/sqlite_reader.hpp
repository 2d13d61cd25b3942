#pragma once

#include "core/observation.hpp"
#include "io/files.hpp"

namespace ordeal {

// Reads the tables of a SQLite file that a service has open.
//
// It reads a copy. A reader's lock could make the service's own write fail, and opening the file could recover it
// before the service has had the chance.
class SqliteReader {
 public:
  // {TABLE: ROWS}, for the place `at` of an observation; null if there is no such file.
  Reply read(const fs::path& file, const std::vector<std::string>& except, const Path& at);

 private:
  // The database, its write-ahead log and its journal.
  using Files = std::array<std::optional<std::string>, 3>;

  static Files read_files(const fs::path& file);

  std::optional<Files> files_;  // that the reply was made from
  Reply reply_;
};

}  // namespace ordeal
