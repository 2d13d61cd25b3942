#pragma once

#include <string>

namespace orders {

/// The regressions planted in the rewrite. With none of them it behaves exactly like the old service.
struct Bugs {
  bool undocumented_cancel = false;  // interface: the API description lacks an operation
  bool cancel_twice = false;         // outcome: cancelling a cancelled order succeeds
  bool no_restock = false;           // state: the goods of a refunded order stay off the shelf
  bool double_charge = false;        // effects: a retried charge carries a new idempotency key
  bool unsaved_payment = false;      // recovery: a payment is not in the journal, so a crash forgets it
  bool stuck_timeout = false;        // recovery: reads keep failing after a timeout is over

  // Only a failing disk shows it, so it is not part of `all`.
  bool ignores_full_disk = false;  // outcome: an order that the journal had no room for is acknowledged
};

/// Reads `all`, `none`, or names with commas between them. Throws on an unknown name.
Bugs parse_bugs(const std::string& list);

}  // namespace orders
