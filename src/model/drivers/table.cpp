#include "drivers/driver.hpp"

namespace ordeal {
namespace {

const std::vector<Driver>& all_drivers() {
  static const std::vector<Driver> drivers{http_driver(), stdio_driver(), resp_driver(), tcp_driver(), exec_driver()};
  return drivers;
}

}  // namespace

const Driver* find_driver(std::string_view name) {
  const auto found = std::ranges::find(all_drivers(), name, &Driver::name);
  return found == all_drivers().end() ? nullptr : &*found;
}

std::vector<std::string> driver_names() {
  std::vector<std::string> names;
  for (const Driver& driver : all_drivers()) names.push_back(driver.name);
  return names;
}

}  // namespace ordeal
