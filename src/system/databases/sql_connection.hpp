#pragma once

#include "io/stream.hpp"
#include "plan/link.hpp"

struct pg_conn;

namespace ordeal {

// The server has refused a statement, or the connection to it is lost.
struct SqlError : std::runtime_error {
  SqlError(std::string code, const std::string& message) : std::runtime_error(message), sql_state(std::move(code)) {}

  bool is_lock_timeout() const { return sql_state == "55P03" || sql_state == "40P01"; }
  bool is_lost_connection() const { return sql_state.empty() || sql_state.starts_with("57P"); }

  std::string sql_state;  // empty if the server did not answer
};

// For libpq and psql. It names all that a `PG…` variable of the user's could otherwise point elsewhere.
std::string connection_text(int port, const std::string& user, const std::string& database);

// ordeal's own connection to a PostgreSQL that it has started. Its waits let the other tasks run.
class SqlConnection {
 public:
  using Row = std::vector<std::string>;  // a null is empty
  using Rows = std::vector<Row>;

  // Each of these throws SqlError.
  SqlConnection(int port, const PostgresSettings& settings);
  // Any number of statements. Gives the rows of them all.
  Rows run(const std::string& sql);
  // One statement that is run often, and so is planned only once.
  Rows run_prepared(const std::string& sql);

  std::string literal(const std::string& text) const;

 private:
  Rows take_results(bool was_sent);

  std::unique_ptr<pg_conn, void (*)(pg_conn*)> connection_;
  std::optional<Stream> socket_;                 // a copy of libpq's, only to wait on
  std::map<std::string, std::string> prepared_;  // the name of each
};

}  // namespace ordeal
