#pragma once

#include <string>

#include "core/story.hpp"

namespace ordeal {

// A text with a wildcard for each part that another story would have otherwise: ids, words that hold a digit, and the
// arguments of `events`. It is written as for fnmatch.
std::string with_wildcards(const std::string& text, const Events& events);
bool fits_wildcards(const std::string& pattern, const std::string& text);

}  // namespace ordeal
