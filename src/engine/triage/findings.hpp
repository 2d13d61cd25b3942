#pragma once

#include "triage/confirm.hpp"

namespace ordeal {

// A finding as reports show it, but for where it is stored and how it was found.
Finding make_finding(const Context& context, const Confirmation& confirmation);

// The reproducer: the events up to the mismatch, the mismatch, and the rules and excuses that it needs.
Story make_reproducer(const Context& context, const Confirmation& confirmation, bool minimal = false);

}  // namespace ordeal
