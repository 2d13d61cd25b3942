#pragma once

#include "core/json.hpp"

// What the items of a list have in common, for a list whose items cannot be held against another's one by one.
//
// A shape reads like a value. What all items share stands as it is, and the rest as "<string>", "<number>" or
// "<boolean>". Times in text are "<time FORMAT>". A key that some lack ends in `?`. Values of several types are
// {"$any_of": {TYPE: SHAPE}}. A list is [SHAPE], or [] if it never had an item.

namespace ordeal {

Json shape_of_value(const Json& value);

// The narrowest shape that covers both.
Json unite_shapes(const Json& first, const Json& second);

inline bool shape_covers(const Json& shape, const Json& other) { return same_value(unite_shapes(shape, other), shape); }

}  // namespace ordeal
