#include "plumbing/settings.h"

#include <cstdlib>
#include <stdexcept>

namespace orders {
namespace {

std::string required(const std::string& name) {
  const char* value = std::getenv(name.c_str());
  if (value == nullptr) throw std::runtime_error(name + " is not set");
  return value;
}

std::uint16_t required_port(const std::string& name) {
  const long port = std::strtol(required(name).c_str(), nullptr, 10);
  if (port < 1 || port > UINT16_MAX) throw std::runtime_error(name + " is not a port");
  return static_cast<std::uint16_t>(port);
}

}  // namespace

Settings settings_from_environment() {
  return {required_port("PORT"), required_port("PAYMENTS_PORT"), required("DATA_DIR") + "/journal"};
}

}  // namespace orders
