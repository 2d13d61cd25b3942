#pragma once

#include <string>
#include <vector>

namespace ordeal {

// What a fault can be aimed at in one SQL statement. No verdict rests on it.
struct SqlStatement {
  size_t begin = 0;  // in the text
  std::string verb;  // in capitals. END is COMMIT, ABORT is ROLLBACK, and START is BEGIN.
  // "INSERT invoices" or "COMMIT", and then more for each table that a SELECT reads or a WITH changes.
  std::vector<std::string> routes;
};

std::vector<SqlStatement> read_sql_statements(std::string_view text);

}  // namespace ordeal
