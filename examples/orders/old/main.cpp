// The order service as it was first written: one class, with its data kept as JSON. It defines what is correct.

#include <cstdio>
#include <nlohmann/json.hpp>
#include <sstream>

#include "plumbing/client.h"
#include "plumbing/journal.h"
#include "plumbing/server.h"
#include "plumbing/settings.h"

namespace orders {
namespace {

using nlohmann::json;

constexpr const char* kDescription = R"({"openapi": "3.0.3", "info": {"title": "orders", "version": "1"}, "paths": {
  "/orders":             {"post": {"operationId": "place_order"}},
  "/orders/{id}":        {"get":  {"operationId": "read_order"}},
  "/orders/{id}/pay":    {"post": {"operationId": "pay_order"}},
  "/orders/{id}/cancel": {"post": {"operationId": "cancel_order"}}}})";

Response error(int status, const char* message) { return {status, json{{"error", message}}.dump()}; }

class Shop {
 public:
  explicit Shop(const Settings& settings) : payments_port_(settings.payments_port), journal_(settings.journal) {
    forget();
    for (const std::string& line : journal_.recover()) apply(line);
  }

  Response handle(const Request& request) {
    const std::string line = request.method + " " + request.path;
    if (line == "GET /health") return {200, "{}"};
    if (line == "GET /openapi.json") return {200, kDescription};
    if (line == "GET /state") return {200, json{{"orders", orders_}, {"stock", stock_}}.dump()};
    if (line == "POST /orders") return place(json::parse(request.body, nullptr, false));
    if (line == "PUT /admin/timeout" || line == "DELETE /admin/timeout") {
      reads_time_out_ = request.method == "PUT";
      return {200, "{}"};
    }
    if (line == "POST /reset") {
      if (!journal_.clear()) return error(500, "cannot write the journal");
      forget();
      return {200, "{}"};
    }
    for (const json& order : orders_) {
      const std::string path = "/orders/" + order["id"].dump();
      if (line == "GET " + path) return reads_time_out_ ? error(503, "read timed out") : Response{200, order.dump()};
      if (line == "POST " + path + "/pay") return pay(order);
      if (line == "POST " + path + "/cancel") return cancel(order);
    }
    return error(404, "not found");
  }

 private:
  Response place(json body) {
    if (!body.is_object() || !body["item"].is_string() || !body["quantity"].is_number_integer()) {
      return error(400, "bad order");
    }
    const auto item = body["item"].get<std::string>();
    const auto quantity = body["quantity"].get<long>();
    if (!stock_.contains(item) || quantity < 1) return error(400, "bad order");
    if (quantity > stock_[item].get<long>()) return error(409, "out of stock");
    if (!commit("placed " + item + " " + std::to_string(quantity))) return error(500, "cannot write the journal");
    return {201, orders_.back().dump()};
  }

  Response pay(const json& order) {
    if (order["status"] != "open") return error(409, "wrong status");
    if (!move_money("charge", order)) return error(502, "payments unavailable");
    if (!commit("paid " + order["id"].dump())) return error(500, "cannot write the journal");
    return {200, order.dump()};
  }

  Response cancel(const json& order) {
    if (order["status"] == "cancelled") return error(409, "wrong status");
    if (order["status"] == "paid" && !move_money("refund", order)) return error(502, "payments unavailable");
    if (!commit("cancelled " + order["id"].dump())) return error(500, "cannot write the journal");
    return {200, order.dump()};
  }

  // The key lets the provider tell a retry from a second payment.
  bool move_money(const std::string& action, const json& order) const {
    const json body{{"key", action + "-" + order["id"].dump()}, {"cents", order["cents"]}};
    const Request request{"POST", "/" + action, body.dump()};
    const std::chrono::milliseconds timeout(100);
    auto reply = call(payments_port_, request, timeout);
    if (!reply) reply = call(payments_port_, request, timeout);
    return reply && reply->status == 200;
  }

  bool commit(const std::string& line) {
    if (!journal_.append(line)) return false;
    apply(line);
    return true;
  }

  void apply(const std::string& line) {
    std::istringstream words(line);
    std::string what;
    std::string item;
    int quantity = 0;
    size_t id = 0;
    words >> what;
    if (what == "placed" && words >> item >> quantity && stock_.contains(item)) {
      const int cents = quantity * (item == "book" ? 1200 : 150);
      orders_.push_back(
          {{"id", orders_.size() + 1}, {"item", item}, {"quantity", quantity}, {"cents", cents}, {"status", "open"}});
      restock(item, -quantity);
    } else if ((what == "paid" || what == "cancelled") && words >> id && id >= 1 && id <= orders_.size()) {
      json& order = orders_[id - 1];
      order["status"] = what;
      if (what == "cancelled") restock(order["item"].get<std::string>(), order["quantity"].get<int>());
    } else {
      throw std::runtime_error("the journal is damaged");
    }
  }

  void restock(const std::string& item, int quantity) { stock_[item] = stock_[item].get<int>() + quantity; }

  void forget() {
    orders_ = json::array();
    stock_ = {{"book", 20}, {"pen", 50}};
    reads_time_out_ = false;
  }

  std::uint16_t payments_port_;
  Journal journal_;
  json orders_;
  json stock_;
  bool reads_time_out_ = false;
};

}  // namespace
}  // namespace orders

int main() try {
  const orders::Settings settings = orders::settings_from_environment();
  orders::Shop shop(settings);
  orders::serve(settings.port, [&](const orders::Request& request) { return shop.handle(request); });
} catch (const std::exception& failure) {
  std::fprintf(stderr, "orders-old: %s\n", failure.what());
  return 1;
}
