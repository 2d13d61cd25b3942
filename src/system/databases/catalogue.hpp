#pragma once

#include "databases/sql_connection.hpp"
#include "databases/table_rules.hpp"

namespace ordeal {

// The tables of a PostgreSQL database, as its catalogue has them.
struct Catalogue {
  struct Table {
    std::string name;      // in an observation: with its schema, unless that is `public`
    std::string sql_name;  // quoted
    std::string own_rows;  // the same, for a statement that must not reach the tables that inherit from it
    std::string columns;   // those that can be written, quoted and joined
    bool is_state = true;  // as opposed to an extension's own, or a materialized view
    bool is_view = false;
    std::vector<size_t> referrers;  // the tables that have a foreign key to it
  };

  std::vector<Table> tables;
  std::vector<ColumnMeaning> meanings;
  std::vector<std::string> other_databases;
};

Catalogue read_catalogue(SqlConnection& connection);

// Text that changes with the tables and their columns. It is far quicker to read than the catalogue.
std::string read_layout_stamp(SqlConnection& connection);
// The same for all else that a statement can define: constraints, triggers, functions, roles and more.
std::string read_definitions_stamp(SqlConnection& connection);

// SQL for text that changes with the table's rows: each carries the number of the transaction that wrote it.
std::string rows_stamp_query(const Catalogue::Table& table);
// That text for each of them, as of one moment.
std::vector<std::string> read_rows_stamps(SqlConnection& connection, const std::vector<Catalogue::Table>& tables);

}  // namespace ordeal
