#pragma once

#include <cstdint>
#include <string>

namespace orders {

struct Settings {
  std::uint16_t port = 0;
  std::uint16_t payments_port = 0;
  std::string journal;
};

/// Reads PORT, PAYMENTS_PORT and DATA_DIR, and throws if one is missing.
Settings settings_from_environment();

}  // namespace orders
