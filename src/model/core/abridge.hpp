#pragma once

#include "core/json.hpp"

namespace ordeal {

// The start of a value: about so many bytes of it, with a marker wherever something is left out. It is also shallow
// enough to be read back from inside a result.
Json abridge(const Json& value, size_t most_bytes);

}  // namespace ordeal
