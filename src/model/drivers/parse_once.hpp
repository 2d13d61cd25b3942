#pragma once

#include "core/json.hpp"

namespace ordeal {

// `parse_json` for what services send. The sides mostly say the same, and a probe mostly what it said before, so
// each thread remembers its latest texts and copies their values, which is several times cheaper than parsing.
std::optional<Json> parse_once(std::string_view text);

}  // namespace ordeal
