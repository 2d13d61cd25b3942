#pragma once

#include "new/bugs.h"
#include "new/checkout.h"
#include "plumbing/server.h"

namespace orders {

/// The HTTP face of `checkout`, which must outlive it.
Handler make_api(Checkout& checkout, const Bugs& bugs);

}  // namespace orders
