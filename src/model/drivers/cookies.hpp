#pragma once

#include "drivers/driver.hpp"

namespace ordeal {

// Stores, replaces or removes the cookie of one `set-cookie` header.
void store_cookie(ClientState& client, std::string_view header, std::string_view request_path);
// The `cookie` header's value for a request; empty if no cookie applies.
std::string cookies_for(const ClientState& client, std::string_view request_path);

}  // namespace ordeal
