#pragma once

#include <string>

#include "core/json.hpp"

// Foreign text on its way into a plan, where it must stay text.
namespace ordeal::openapi {

// For a place in a plan that expands templates.
std::string plain_text(std::string_view text);
// The same for every string and key in a value.
Json plain_value(const Json& value);

// Letters, digits and underscores, which are safe in a template, in jq and in a shell. Never empty.
std::string identifier(std::string_view text);

// `.name` or `["any text"]`, to follow another step of a jq path.
std::string jq_step(std::string_view key);

}  // namespace ordeal::openapi
