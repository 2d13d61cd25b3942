#pragma once

#include "compare/deviation.hpp"

// Whether two values lie within one envelope.

namespace ordeal {

enum class Against {
  new_side,
  another_run,  // of old, which the limits on new do not bind
  expect,       // the old value was recorded on another day
};

// In plain words, for a finding's headline. Empty if they lie within it. Pairing is not looked at.
std::string why_outside(const Envelope& envelope, const ValuePair& values, const Clocks& clocks, Against against);

// A number, or text that is one.
std::optional<double> as_number(const Json& value);

bool is_listed(const Json& values, const Json& value);

}  // namespace ordeal
