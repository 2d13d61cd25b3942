// The shelf ported to C++. BUG=silent plants a break: selling out is not announced.
#include <cstdlib>
#include <map>
#include <stdexcept>
#include <string>

#include <ordeal/adapter.hpp>

namespace {

struct OutOfStock : std::runtime_error {
  using runtime_error::runtime_error;
};

struct Locked : std::runtime_error {
  using runtime_error::runtime_error;
};

bool planted(const std::string& bug) {
  const char* chosen = std::getenv("BUG");
  return chosen != nullptr && bug == chosen;
}

struct Shelf {
  std::map<std::string, int> stock;
  bool locked = false;

  int add(const std::string& item, int count) { return stock[item] += count; }

  int take(const std::string& item, int count) {
    if (locked) throw Locked("the shelf is locked");
    const int have = stock.contains(item) ? stock[item] : 0;
    if (have < count) throw OutOfStock("only " + std::to_string(have) + " of " + item);
    if (have == count) {
      stock.erase(item);
      if (!planted("silent")) ordeal::adapter::emit("sold_out", item);
    } else {
      stock[item] = have - count;
    }
    return have - count;
  }
};

}  // namespace

int main() {
  return ordeal::adapter::Server<Shelf>()
      .method("add", &Shelf::add, {"item", "count=1"})
      .method("take", &Shelf::take, {"item", "count"})
      .attribute("stock", &Shelf::stock)
      .fault([](Shelf& shelf, const std::string& name, const ordeal::adapter::Value& value) {
        if (name == "locked") shelf.locked = value.as<bool>();
      })
      .serve();
}
