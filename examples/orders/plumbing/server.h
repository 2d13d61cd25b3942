#pragma once

#include <cstdint>
#include <functional>

#include "plumbing/http.h"

namespace orders {

using Handler = std::function<Response(const Request&)>;

/// Answers requests on 127.0.0.1, one at a time, over any number of kept-alive connections.
[[noreturn]] void serve(std::uint16_t port, const Handler& handler);

}  // namespace orders
