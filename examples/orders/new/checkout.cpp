#include "new/checkout.h"

#include <cerrno>

#include "plumbing/client.h"

namespace orders {
namespace {

constexpr int kAttempts = 2;
constexpr std::chrono::milliseconds kPaymentTimeout(100);

}  // namespace

Checkout::Checkout(const Settings& settings, const Bugs& bugs)
    : bugs_(bugs), payments_port_(settings.payments_port), journal_(settings.journal), ledger_(bugs) {
  for (const std::string& entry : journal_.recover()) ledger_.apply(entry);
}

const Order& Checkout::place(const std::string& item, long quantity) {
  const auto product = ledger_.products().find(item);
  if (product == ledger_.products().end() || quantity < 1) throw Refusal::bad_order;
  if (quantity > product->second.stock) throw Refusal::out_of_stock;
  record("placed " + item + " " + std::to_string(quantity));
  return ledger_.orders().back();
}

const Order& Checkout::read(size_t id) const {
  const Order& order = find(id);
  if (timing_out_) throw Refusal::timed_out;
  return order;
}

const Order& Checkout::pay(size_t id) {
  const Order& order = find(id);
  if (order.status != Status::open) throw Refusal::wrong_status;
  transfer("charge", order);
  const std::string entry = "paid " + std::to_string(id);
  if (bugs_.unsaved_payment) {
    ledger_.apply(entry);
  } else {
    record(entry);
  }
  return order;
}

const Order& Checkout::cancel(size_t id) {
  const Order& order = find(id);
  if (order.status == Status::cancelled) {
    if (bugs_.cancel_twice) return order;
    throw Refusal::wrong_status;
  }
  if (order.status == Status::paid) transfer("refund", order);
  record("cancelled " + std::to_string(id));
  return order;
}

void Checkout::simulate_timeout(bool on) { timing_out_ = on || (bugs_.stuck_timeout && timing_out_); }

void Checkout::reset() {
  if (!journal_.clear()) throw Refusal::journal_failed;
  ledger_ = Ledger(bugs_);
  timing_out_ = false;
}

const Order& Checkout::find(size_t id) const {
  if (id < 1 || id > ledger_.orders().size()) throw Refusal::not_found;
  return ledger_.orders()[id - 1];
}

void Checkout::transfer(const std::string& action, const Order& order) const {
  for (int attempt = 1; attempt <= kAttempts; ++attempt) {
    std::string key = action + "-" + std::to_string(order.id);
    if (bugs_.double_charge && action == "charge" && attempt > 1) key += "-retry";
    const std::string body = R"({"key":")" + key + R"(","cents":)" + std::to_string(order.cents) + "}";
    const auto reply = call(payments_port_, {"POST", "/" + action, body}, kPaymentTimeout);
    if (!reply) continue;
    if (reply->status == 200) return;
    break;
  }
  throw Refusal::payments_failed;
}

void Checkout::record(const std::string& entry) {
  if (!journal_.append(entry)) {
    const bool overlooked = bugs_.ignores_full_disk && errno == ENOSPC && entry.starts_with("placed");
    if (!overlooked) throw Refusal::journal_failed;
  }
  ledger_.apply(entry);
}

}  // namespace orders
