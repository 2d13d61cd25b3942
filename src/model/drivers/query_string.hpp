#pragma once

#include "core/json.hpp"

namespace ordeal {

// `a=1&b=2&b=3` as {"a": "1", "b": ["2", "3"]}.
Json parse_query(std::string_view query);

}  // namespace ordeal
