#pragma once

#include "databases/catalogue.hpp"

namespace ordeal {

// Reads the tables of a PostgreSQL database after every event, and so asks only for what has changed. If no
// transaction has ended since the last reading, that is nothing. Else each table's stamp says whether to read it.
class TableReader {
 public:
  // `at` is the place of the tables in an observation.
  TableReader(Path at, std::vector<std::string> except) : at_(std::move(at)), except_(std::move(except)) {}

  // {TABLE: ROWS}, or null if there is no table. Throws SqlError.
  Reply read(SqlConnection& connection);
  // For after a restart of the server, which may have lost rows without any transaction.
  void forget_rows();

 private:
  void take_layout(SqlConnection& connection);
  void read_changed_tables(SqlConnection& connection);

  Path at_;
  std::vector<std::string> except_;
  std::string snapshot_;  // the server's account of which transactions had ended
  std::string layout_stamp_;
  std::vector<Catalogue::Table> tables_;
  std::vector<std::string> stamps_;
  std::vector<size_t> sizes_;
  Reply reply_;
};

}  // namespace ordeal
