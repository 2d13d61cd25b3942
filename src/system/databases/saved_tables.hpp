#pragma once

#include "databases/catalogue.hpp"

namespace ordeal {

// The rows and sequences of a PostgreSQL database at one moment, so that it can be put back while its clients stay
// connected. Only the tables that have changed are written.
class SavedTables {
 public:
  // Both throw SqlError.
  explicit SavedTables(SqlConnection& connection);
  // False if more than rows has changed, or a client is in the middle of a write.
  bool restore(SqlConnection& connection);

 private:
  struct Saved {
    std::string insert;  // the statement that brings its rows back; empty if it had none
    std::string stamp;
  };

  std::set<size_t> with_referrers(const std::set<size_t>& changed) const;
  void rewrite(SqlConnection& connection, const std::set<size_t>& changed, const std::set<size_t>& truncated);

  Catalogue catalogue_;
  std::string definitions_stamp_;
  std::vector<Saved> saved_;
  std::string set_sequences_;
  bool has_stubborn_trigger_ = false;  // one that fires for a replica too, and so at a restore
};

}  // namespace ordeal
