#include "new/ledger.h"

#include <sstream>
#include <stdexcept>

namespace orders {

void Ledger::apply(const std::string& entry) {
  std::istringstream words(entry);
  std::string verb;
  words >> verb;
  if (verb == "placed") {
    std::string item;
    long quantity = 0;
    if (words >> item >> quantity && products_.contains(item)) return place(item, quantity);
  } else if (size_t id = 0; words >> id && id >= 1 && id <= orders_.size()) {
    Order& order = orders_[id - 1];
    if (verb == "cancelled") return cancel(order);
    if (verb == "paid") {
      order.status = Status::paid;
      return;
    }
  }
  throw std::runtime_error("the journal is damaged");
}

void Ledger::place(const std::string& item, long quantity) {
  Product& product = products_.at(item);
  product.stock -= quantity;
  orders_.push_back({.id = orders_.size() + 1, .item = item, .quantity = quantity, .cents = quantity * product.cents});
}

void Ledger::cancel(Order& order) {
  const bool forgotten = bugs_.no_restock && order.status == Status::paid;
  if (!forgotten) products_.at(order.item).stock += order.quantity;
  order.status = Status::cancelled;
}

}  // namespace orders
