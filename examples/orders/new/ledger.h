#pragma once

#include <map>
#include <string>
#include <vector>

#include "new/bugs.h"

namespace orders {

enum class Status { open, paid, cancelled };

struct Order {
  size_t id = 0;
  std::string item;
  long quantity = 0;
  long cents = 0;
  Status status = Status::open;
};

struct Product {
  long cents = 0;
  long stock = 0;
};

/// The orders and the stock: a pure function of the journal's entries.
class Ledger {
 public:
  explicit Ledger(const Bugs& bugs) : bugs_(bugs) {}

  /// Throws if the entry makes no sense.
  void apply(const std::string& entry);

  const std::vector<Order>& orders() const { return orders_; }
  const std::map<std::string, Product>& products() const { return products_; }

 private:
  void place(const std::string& item, long quantity);
  void cancel(Order& order);

  Bugs bugs_;
  std::vector<Order> orders_;
  std::map<std::string, Product> products_{{"book", {.cents = 1200, .stock = 20}},
                                           {"pen", {.cents = 150, .stock = 50}}};
};

}  // namespace orders
