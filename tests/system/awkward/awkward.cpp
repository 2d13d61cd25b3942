#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <iostream>
#include <limits>
#include <mutex>
#include <stdexcept>
#include <string>
#include <utility>
#include <vector>

#include <ordeal/adapter.hpp>

using ordeal::adapter::emit;
using ordeal::adapter::Value;

namespace {

struct Refused : std::runtime_error {
  using runtime_error::runtime_error;
};

struct Box {
  Value content;
};

Value to_value(const Box& box) { return box.content; }
void from_value(const Value& value, Box& box) { box.content = value; }

struct Awkward {
  explicit Awkward(int start) : total(start) { std::cout << "stray at load\n" << std::flush; }

  int add(int amount, int times) {
    if (jammed) throw Refused("jammed");
    total += amount * times;
    emit("added", amount, total);
    return total;
  }

  Box echo(Box&& value) const { return std::move(value); }
  std::uint64_t big() const noexcept { return std::numeric_limits<std::uint64_t>::max(); }

  void chatter() {
    std::cout << "stray print\n";
    std::puts("stray write");
    if (std::system("echo stray child") != 0 || std::getchar() != EOF) throw Refused("no chatter");
  }

  int total;
  bool jammed = false;
  std::mutex immovable;
};

Value unholdable(const Awkward& /*awkward*/, const std::string& kind) {
  const Value bad = kind == "nan" ? Value(std::numeric_limits<double>::quiet_NaN()) : Value("\xff");
  return Value::object({{"inside", std::vector<Value>(1, bad)}});
}

}  // namespace

int main() {
  return ordeal::adapter::Server<Awkward>([](int start) { return Awkward(start); }, {"start=0"})
      .method("add", &Awkward::add, {"amount", "times=1"})
      .method("echo", &Awkward::echo, {"value"})
      .method("big", &Awkward::big)
      .method("chatter", &Awkward::chatter)
      .method("unholdable", unholdable, {"kind"})
      .method("emit_unholdable", [](Awkward&) { emit("measured", std::numeric_limits<double>::infinity()); })
      .attribute("total", &Awkward::total)
      .fault([](Awkward& awkward, const std::string& name, const Value& value) {
        if (name != "jam") throw Refused("no such fault");
        awkward.jammed = value.as<bool>();
      })
      .serve();
}
