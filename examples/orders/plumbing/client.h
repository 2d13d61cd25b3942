#pragma once

#include <chrono>
#include <cstdint>
#include <optional>

#include "plumbing/http.h"

namespace orders {

/// Sends one request to 127.0.0.1 on a new connection. Nothing comes back unless a whole reply arrives in time.
std::optional<Response> call(std::uint16_t port, const Request& request, std::chrono::milliseconds timeout);

}  // namespace orders
