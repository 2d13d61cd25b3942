#include "databases/table_reader.hpp"

#include <fmt/format.h>

#include <numeric>

#include "core/json_text.hpp"

namespace ordeal {

void TableReader::forget_rows() {
  snapshot_.clear();
  stamps_.assign(tables_.size(), "");
}

Reply TableReader::read(SqlConnection& connection) {
  const std::string snapshot_query = "SELECT txid_current_snapshot()";
  if (connection.run_prepared(snapshot_query)[0][0] == snapshot_) return reply_;
  // All as of one moment, or a worker's transaction might be seen in one table and not in another.
  std::string snapshot = connection.run("BEGIN ISOLATION LEVEL REPEATABLE READ; " + snapshot_query)[0][0];
  if (std::string stamp = read_layout_stamp(connection); stamp != layout_stamp_) {
    take_layout(connection);
    layout_stamp_ = std::move(stamp);
  }
  read_changed_tables(connection);
  snapshot_ = std::move(snapshot);
  return reply_;
}

void TableReader::take_layout(SqlConnection& connection) {
  Catalogue catalogue = read_catalogue(connection);
  if (!catalogue.other_databases.empty()) {
    throw MachineryError(fmt::format("the database `{}` is no part of {}; name it in `database`, or set `state: false`",
                                     catalogue.other_databases.front(), format_path(at_)));
  }
  std::erase_if(catalogue.tables,
                [&](const Catalogue::Table& table) { return !table.is_state || is_left_out(table.name, except_); });
  tables_ = std::move(catalogue.tables);
  forget_rows();
  sizes_.assign(tables_.size(), 0);
  reply_ = {.value = nullptr, .rules = rules_for_tables(at_, catalogue.meanings)};
}

// It ends the transaction too, which saves a round trip.
void TableReader::read_changed_tables(SqlConnection& connection) {
  std::vector<std::string> stamps = read_rows_stamps(connection, tables_);
  std::vector<size_t> changed;
  std::string queries;
  for (size_t at = 0; at < tables_.size(); ++at) {
    if (stamps[at] == stamps_[at]) continue;
    changed.push_back(at);
    queries += fmt::format("SELECT coalesce(json_agg(t.*), '[]') FROM {} t; ", tables_[at].own_rows);
  }
  const SqlConnection::Rows texts = connection.run(queries + "COMMIT");
  for (size_t at = 0; at < changed.size(); ++at) sizes_[changed[at]] = texts[at][0].size();
  if (!changed.empty())
    check_size_of_state(std::reduce(sizes_.begin(), sizes_.end()),
                        tables_[static_cast<size_t>(std::ranges::max_element(sizes_) - sizes_.begin())].name);
  for (size_t at = 0; at < changed.size(); ++at) {
    // A `json` column can nest deeper than anything is parsed.
    reply_.value[tables_[changed[at]].name] = parse_json(texts[at][0]).value_or(texts[at][0]);
  }
  stamps_ = std::move(stamps);
}

}  // namespace ordeal
