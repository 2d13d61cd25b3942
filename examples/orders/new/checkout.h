#pragma once

#include <cstdint>
#include <string>

#include "new/bugs.h"
#include "new/ledger.h"
#include "plumbing/journal.h"
#include "plumbing/settings.h"

namespace orders {

/// Thrown by an operation that changed nothing.
enum class Refusal { bad_order, not_found, out_of_stock, wrong_status, journal_failed, payments_failed, timed_out };

/// The business rules: decide, move money, write the journal, and only then update the ledger.
class Checkout {
 public:
  Checkout(const Settings& settings, const Bugs& bugs);

  const Order& place(const std::string& item, long quantity);
  const Order& read(size_t id) const;
  const Order& pay(size_t id);
  const Order& cancel(size_t id);

  /// The operators' drill: while it is on, reading an order times out.
  void simulate_timeout(bool on);
  void reset();

  const Ledger& ledger() const { return ledger_; }

 private:
  const Order& find(size_t id) const;
  void transfer(const std::string& action, const Order& order) const;
  void record(const std::string& entry);

  Bugs bugs_;
  std::uint16_t payments_port_;
  Journal journal_;
  Ledger ledger_;
  bool timing_out_ = false;
};

}  // namespace orders
