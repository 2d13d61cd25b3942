#include "databases/sql_connection.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <libpq-fe.h>

namespace ordeal {
namespace {

constexpr Duration longest_statement = std::chrono::seconds(60);

// Whatever the plan's `settings` say, the rows are written alike and all of them are seen. As a replica, this session
// fires no trigger and checks no foreign key.
constexpr const char* own_session_settings =
    "SET search_path = pg_catalog; SET TimeZone = 'UTC'; SET DateStyle = 'ISO, MDY'; SET IntervalStyle = 'postgres'; "
    "SET extra_float_digits = 1; SET bytea_output = 'hex'; SET standard_conforming_strings = on; "
    "SET client_min_messages = 'error'; SET session_replication_role = 'replica'; SET jit = off; "
    "SET default_transaction_isolation = 'read committed'; SET default_transaction_read_only = off; "
    "SET statement_timeout = 0; SET lock_timeout = '2s'; SET max_parallel_workers_per_gather = 0";

}  // namespace

std::string connection_text(int port, const std::string& user, const std::string& database) {
  return fmt::format(
      "host=127.0.0.1 hostaddr=127.0.0.1 port={} user={} dbname={} password=none options='' sslmode=disable "
      "gssencmode=disable channel_binding=disable target_session_attrs=any client_encoding=UTF8 "
      "application_name=ordeal",
      port, user, database);
}

SqlConnection::SqlConnection(int port, const PostgresSettings& settings)
    : connection_(PQconnectStart(connection_text(port, settings.user, settings.database).c_str()), PQfinish) {
  PGconn* connection = connection_.get();
  if (PQstatus(connection) == CONNECTION_BAD) throw SqlError("", PQerrorMessage(connection));
  PQsetNoticeProcessor(connection, [](void* /*unused*/, const char* /*notice*/) {}, nullptr);
  socket_.emplace(checked(fcntl(PQsocket(connection), F_DUPFD_CLOEXEC, 0), "copy a descriptor"));
  const Deadline deadline = deadline_in(longest_statement);
  for (auto next = PGRES_POLLING_WRITING; next != PGRES_POLLING_OK; next = PQconnectPoll(connection)) {
    if (next == PGRES_POLLING_FAILED) throw SqlError("", PQerrorMessage(connection));
    if (!(next == PGRES_POLLING_READING ? socket_->wait_readable(deadline) : socket_->wait_writable(deadline)))
      throw SqlError("", "the server does not answer");
  }
  run(own_session_settings);
}

SqlConnection::Rows SqlConnection::run(const std::string& sql) {
  return take_results(PQsendQuery(connection_.get(), sql.c_str()) == 1);
}

SqlConnection::Rows SqlConnection::run_prepared(const std::string& sql) {
  if (!prepared_.contains(sql)) {
    const std::string name = std::to_string(prepared_.size());
    take_results(PQsendPrepare(connection_.get(), name.c_str(), sql.c_str(), 0, nullptr) == 1);
    prepared_.emplace(sql, name);
  }
  return take_results(
      PQsendQueryPrepared(connection_.get(), prepared_.at(sql).c_str(), 0, nullptr, nullptr, nullptr, 0) == 1);
}

SqlConnection::Rows SqlConnection::take_results(bool was_sent) {
  PGconn* connection = connection_.get();
  if (!was_sent) throw SqlError("", PQerrorMessage(connection));
  const Deadline deadline = deadline_in(longest_statement);
  Rows rows;
  std::optional<SqlError> error;
  while (true) {
    while (PQisBusy(connection) == 1) {
      if (!socket_->wait_readable(deadline)) throw SqlError("", "the server does not answer");
      if (PQconsumeInput(connection) == 0) throw SqlError("", PQerrorMessage(connection));
    }
    const std::unique_ptr<PGresult, void (*)(PGresult*)> result(PQgetResult(connection), PQclear);
    if (!result) break;
    if (PQresultStatus(result.get()) == PGRES_FATAL_ERROR && !error) {
      const char* code = PQresultErrorField(result.get(), PG_DIAG_SQLSTATE);
      error.emplace(code != nullptr ? code : "", PQresultErrorMessage(result.get()));
    }
    for (int row = 0; row < PQntuples(result.get()); ++row) {
      Row& values = rows.emplace_back();
      for (int column = 0; column < PQnfields(result.get()); ++column)
        values.emplace_back(PQgetvalue(result.get(), row, column));
    }
  }
  if (error) throw SqlError(*error);
  return rows;
}

std::string SqlConnection::literal(const std::string& text) const {
  const std::unique_ptr<char, void (*)(void*)> quoted(PQescapeLiteral(connection_.get(), text.data(), text.size()),
                                                      PQfreemem);
  if (!quoted) throw SqlError("", PQerrorMessage(connection_.get()));
  return quoted.get();
}

}  // namespace ordeal
