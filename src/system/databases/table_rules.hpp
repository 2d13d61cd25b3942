#pragma once

#include "core/observation.hpp"

namespace ordeal {

// What a database's catalogue says of how one column is to be compared.
struct ColumnMeaning {
  std::string table;
  std::string column;
  std::string numbers_of;  // the column whose sequence numbers it holds; empty if it holds times
};

// For tables at `at`: rows are in no order, numbers from a sequence are ids, and two times agree if both are
// from the story's own span.
SourceRules rules_for_tables(const Path& at, const std::vector<ColumnMeaning>& columns);

// Whether one of the globs names the table.
bool is_left_out(const std::string& table, const std::vector<std::string>& except);
// Throws MachineryError if the tables, up to this one, are too large to compare after every event.
void check_size_of_state(size_t bytes, const std::string& table);

}  // namespace ordeal
