#pragma once

#include "side/service.hpp"

namespace ordeal {

// What gives the headers that sign each request. Null if the scope lacks the key, as it does before a login.
std::function<HeaderList(const OutgoingRequest&)> make_signer(Service& service, const Signing& signing,
                                                              const Scope& scope);

}  // namespace ordeal
