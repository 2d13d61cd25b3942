#include "databases/catalogue.hpp"

#include <fmt/format.h>

namespace ordeal {
namespace {

// Objects that initdb has made have numbers under 16384.
constexpr const char* own_tables =
    "c.oid >= 16384 AND c.relkind IN ('r', 'p', 'm') AND c.relpersistence <> 't' AND NOT c.relispartition";

using TableNumbers = std::map<std::string, size_t>;  // from the server's number to the place in the catalogue

TableNumbers read_tables(SqlConnection& connection, Catalogue& catalogue) {
  TableNumbers numbers;
  for (const auto& row : connection.run_prepared(fmt::format(R"(
      SELECT c.oid, CASE n.nspname WHEN 'public' THEN '' ELSE n.nspname || '.' END || c.relname, c.oid::regclass, c.relkind,
        (SELECT string_agg(quote_ident(attname), ', ' ORDER BY attnum) FROM pg_attribute
          WHERE attrelid = c.oid AND attnum > 0 AND NOT attisdropped AND attgenerated = ''),
        EXISTS (SELECT FROM pg_depend WHERE classid = 'pg_class'::regclass AND objid = c.oid AND deptype = 'e')
      FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace WHERE {} ORDER BY 2)",
                                                             own_tables))) {
    numbers[row[0]] = catalogue.tables.size();
    catalogue.tables.push_back({.name = row[1],
                                .sql_name = row[2],
                                .own_rows = (row[3] == "p" ? "" : "ONLY ") + row[2],
                                .columns = row[4],
                                .is_state = row[3] != "m" && row[5] == "f",
                                .is_view = row[3] == "m"});
  }
  return numbers;
}

using ColumnName = std::pair<size_t, std::string>;

// Fills in the referrers. Gives the column that each column of a foreign key refers to.
std::map<ColumnName, ColumnName> read_foreign_keys(SqlConnection& connection, const TableNumbers& numbers,
                                                   Catalogue& catalogue) {
  std::map<ColumnName, ColumnName> targets;
  for (const auto& row : connection.run_prepared(R"(
      SELECT k.conrelid, own.attname, k.confrelid, other.attname
      FROM pg_constraint k, unnest(k.conkey, k.confkey) AS pair(own, other), pg_attribute own, pg_attribute other
      WHERE k.contype = 'f' AND own.attrelid = k.conrelid AND own.attnum = pair.own
        AND other.attrelid = k.confrelid AND other.attnum = pair.other)")) {
    if (!numbers.contains(row[0]) || !numbers.contains(row[2])) continue;
    targets[{numbers.at(row[0]), row[1]}] = {numbers.at(row[2]), row[3]};
    catalogue.tables[numbers.at(row[2])].referrers.push_back(numbers.at(row[0]));
  }
  return targets;
}

void read_meanings(SqlConnection& connection, const TableNumbers& numbers, Catalogue& catalogue) {
  const auto name_of = [&](const ColumnName& column) {
    return catalogue.tables[column.first].name + "." + column.second;
  };
  const std::map<ColumnName, ColumnName> targets = read_foreign_keys(connection, numbers, catalogue);
  std::set<ColumnName> numbered;
  // A number from a sequence is an id only if it is a key. Any other, such as an invoice's, may be one that people
  // read.
  for (const auto& row : connection.run_prepared(R"(
      SELECT a.attrelid, a.attname, a.attidentity <> '', pg_get_expr(d.adbin, d.adrelid),
        a.atttypid IN ('timestamp'::regtype, 'timestamptz'::regtype),
        EXISTS (SELECT FROM pg_index WHERE indrelid = a.attrelid AND indisprimary AND a.attnum = ANY (indkey))
          OR EXISTS (SELECT FROM pg_constraint WHERE contype = 'f' AND confrelid = a.attrelid AND a.attnum = ANY (confkey))
      FROM pg_attribute a LEFT JOIN pg_attrdef d ON d.adrelid = a.attrelid AND d.adnum = a.attnum
      WHERE a.attrelid >= 16384 AND a.attnum > 0 AND NOT a.attisdropped
        AND (a.atthasdef OR a.attidentity <> '' OR a.atttypid IN ('timestamp'::regtype, 'timestamptz'::regtype)))")) {
    if (!numbers.contains(row[0])) continue;
    const ColumnName column{numbers.at(row[0]), row[1]};
    if ((row[2] == "t" || row[3].starts_with("nextval(")) && row[5] == "t" && !targets.contains(column)) {
      numbered.insert(column);
      catalogue.meanings.push_back({catalogue.tables[column.first].name, column.second, name_of(column)});
    } else if (row[4] == "t") {
      catalogue.meanings.push_back({catalogue.tables[column.first].name, column.second});
    }
  }
  for (const auto& [column, target] : targets) {
    ColumnName root = target;
    for (size_t steps = 0; steps < targets.size() && targets.contains(root); ++steps) root = targets.at(root);
    if (numbered.contains(root))
      catalogue.meanings.push_back({catalogue.tables[column.first].name, column.second, name_of(root)});
  }
}

}  // namespace

Catalogue read_catalogue(SqlConnection& connection) {
  Catalogue catalogue;
  read_meanings(connection, read_tables(connection, catalogue), catalogue);
  for (const auto& row :
       connection.run_prepared("SELECT datname FROM pg_database WHERE oid >= 16384 AND datname <> current_database()"))
    catalogue.other_databases.push_back(row[0]);
  return catalogue;
}

// The row of a table in pg_class is written again by TRUNCATE, so its content counts, and not who wrote it.
std::string read_layout_stamp(SqlConnection& connection) {
  return connection.run_prepared(fmt::format(R"(
      SELECT concat(sum(hashtext(concat(c.oid, c.relname, c.relnamespace, c.relrowsecurity, c.relpersistence,
          (SELECT sum(hashtext(xmin::text)) FROM pg_attribute WHERE attrelid = c.oid AND attnum > 0)))),
        (SELECT sum(hashtext(xmin::text)) FROM pg_namespace WHERE nspname !~ '^pg_'), (SELECT count(*) FROM pg_database))
      FROM pg_class c WHERE {})",
                                             own_tables))[0][0];
}

std::string read_definitions_stamp(SqlConnection& connection) {
  static const std::string query = [] {
    // What belongs to a temporary table goes with its session.
    constexpr const char* of_lasting_table =
        "(SELECT relpersistence FROM pg_class WHERE oid = {}) IS DISTINCT FROM 't'";
    std::string parts = "SELECT concat(oid, relname) FROM pg_class WHERE oid >= 16384 AND relpersistence <> 't'";
    for (const auto& [catalogue, table] : std::map<std::string, std::string>{{"constraint", "conrelid"},
                                                                             {"trigger", "tgrelid"},
                                                                             {"attrdef", "adrelid"},
                                                                             {"rewrite", "ev_class"},
                                                                             {"policy", "polrelid"}}) {
      parts += fmt::format(" UNION ALL SELECT xmin::text FROM pg_{} WHERE oid >= 16384 AND {}", catalogue,
                           fmt::format(fmt::runtime(of_lasting_table), table));
    }
    for (const char* catalogue : {"proc", "enum", "extension", "authid", "largeobject_metadata"})
      parts += fmt::format(" UNION ALL SELECT xmin::text FROM pg_{} WHERE oid >= 16384", catalogue);
    parts += " UNION ALL SELECT xmin::text FROM pg_type WHERE oid >= 16384 AND typtype IN ('d', 'e', 'r')";
    for (const char* catalogue : {"db_role_setting", "largeobject"})
      parts += fmt::format(" UNION ALL SELECT xmin::text FROM pg_{}", catalogue);
    return fmt::format("SELECT concat(count(*), ' ', sum(hashtext(part))) FROM ({}) AS parts(part)", parts);
  }();
  return read_layout_stamp(connection) + " " + connection.run_prepared(query)[0][0];
}

std::string rows_stamp_query(const Catalogue::Table& table) {
  return fmt::format("SELECT concat(count(*), ' ', sum(hashtext(xmin::text))) FROM {}", table.own_rows);
}

std::vector<std::string> read_rows_stamps(SqlConnection& connection, const std::vector<Catalogue::Table>& tables) {
  // As rows, since a statement can have only so many columns.
  std::string query = "VALUES ('')";
  for (const Catalogue::Table& table : tables) query += ", ((" + rows_stamp_query(table) + "))";
  std::vector<std::string> stamps;
  for (SqlConnection::Row& row : connection.run_prepared(query)) stamps.push_back(std::move(row[0]));
  stamps.erase(stamps.begin());
  return stamps;
}

}  // namespace ordeal
