#pragma once

#include <string>

#include "core/json.hpp"

namespace ordeal::openapi {

// What the loader would say against an HTTP plan with these keys in it; empty if nothing.
std::string loader_complaint(const Json& keys);

}  // namespace ordeal::openapi
