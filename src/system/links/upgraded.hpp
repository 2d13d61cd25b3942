#pragma once

#include "drivers/http_message.hpp"
#include "links/relay.hpp"

namespace ordeal {

// What flows on an HTTP connection after a 101: the messages of a WebSocket, or else plain bytes. To routes, each is
// the call that asked for the upgrade.
std::unique_ptr<Framing> framing_after(const HttpMessage& upgrade, const LinkCall& call);

}  // namespace ordeal
