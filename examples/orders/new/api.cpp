#include "new/api.h"

#include <charconv>
#include <nlohmann/json.hpp>

namespace orders {
namespace {

using nlohmann::json;

struct Call {
  Checkout& checkout;
  size_t id;
  const std::string& body;
};

struct Route {
  std::string method;
  std::string path;
  std::string operation;  // Empty for a route that is left out of the API description.
  Response (*run)(const Call&);
};

json describe(const Order& order) {
  static const std::map<Status, std::string> names{
      {Status::open, "open"}, {Status::paid, "paid"}, {Status::cancelled, "cancelled"}};
  return {{"id", order.id},
          {"item", order.item},
          {"quantity", order.quantity},
          {"cents", order.cents},
          {"status", names.at(order.status)}};
}

Response show(const Order& order, int status = 200) { return {status, describe(order).dump()}; }

Response refuse(Refusal refusal) {
  static const std::map<Refusal, std::pair<int, std::string>> replies{
      {Refusal::bad_order, {400, "bad order"}},
      {Refusal::not_found, {404, "not found"}},
      {Refusal::out_of_stock, {409, "out of stock"}},
      {Refusal::wrong_status, {409, "wrong status"}},
      {Refusal::journal_failed, {500, "cannot write the journal"}},
      {Refusal::payments_failed, {502, "payments unavailable"}},
      {Refusal::timed_out, {503, "read timed out"}},
  };
  const auto& [status, message] = replies.at(refusal);
  return {status, json{{"error", message}}.dump()};
}

Response place(const Call& call) {
  json body = json::parse(call.body, nullptr, false);
  if (!body.is_object() || !body["item"].is_string() || !body["quantity"].is_number_integer()) throw Refusal::bad_order;
  return show(call.checkout.place(body["item"].get<std::string>(), body["quantity"].get<long>()), 201);
}

Response state(const Call& call) {
  json all{{"orders", json::array()}};
  for (const Order& order : call.checkout.ledger().orders()) all["orders"].push_back(describe(order));
  for (const auto& [item, product] : call.checkout.ledger().products()) all["stock"][item] = product.stock;
  return {200, all.dump()};
}

template <bool On>
Response simulate_timeout(const Call& call) {
  call.checkout.simulate_timeout(On);
  return {200, "{}"};
}

Response reset(const Call& call) {
  call.checkout.reset();
  return {200, "{}"};
}

std::vector<Route> make_routes(const Bugs& bugs) {
  return {
      {"POST", "/orders", "place_order", place},
      {"GET", "/orders/{id}", "read_order", [](const Call& call) { return show(call.checkout.read(call.id)); }},
      {"POST", "/orders/{id}/pay", "pay_order", [](const Call& call) { return show(call.checkout.pay(call.id)); }},
      {"POST", "/orders/{id}/cancel", bugs.undocumented_cancel ? "" : "cancel_order",
       [](const Call& call) { return show(call.checkout.cancel(call.id)); }},
      {"GET", "/health", "", [](const Call&) { return Response{200, "{}"}; }},
      {"GET", "/state", "", state},
      {"PUT", "/admin/timeout", "", simulate_timeout<true>},
      {"DELETE", "/admin/timeout", "", simulate_timeout<false>},
      {"POST", "/reset", "", reset},
  };
}

Response openapi(const std::vector<Route>& routes) {
  json document{{"openapi", "3.0.3"}, {"info", {{"title", "orders"}, {"version", "1"}}}};
  for (const Route& route : routes) {
    if (route.operation.empty()) continue;
    document["paths"][route.path][route.method == "GET" ? "get" : "post"]["operationId"] = route.operation;
  }
  return {200, document.dump()};
}

/// Turns `/orders/7/pay` into `/orders/{id}/pay` and 7.
std::pair<std::string, size_t> split_id(const std::string& path) {
  const std::string prefix = "/orders/";
  if (!path.starts_with(prefix) || path[prefix.size()] == '0') return {path, 0};
  size_t id = 0;
  const char* rest = std::from_chars(path.data() + prefix.size(), path.data() + path.size(), id).ptr;
  return {prefix + "{id}" + rest, id};
}

}  // namespace

Handler make_api(Checkout& checkout, const Bugs& bugs) {
  return [&checkout, routes = make_routes(bugs)](const Request& request) {
    if (request.method == "GET" && request.path == "/openapi.json") return openapi(routes);
    const auto [path, id] = split_id(request.path);
    try {
      for (const Route& route : routes) {
        if (route.method == request.method && route.path == path) return route.run({checkout, id, request.body});
      }
      return refuse(Refusal::not_found);
    } catch (const Refusal& refusal) {
      return refuse(refusal);
    }
  };
}

}  // namespace orders
