#pragma once

#include <functional>
#include <string>

#include "core/json.hpp"

// What two readings of one noisy value suggest about it.
namespace ordeal {

// [REGEX, TEXT] for a `replace` rule, if the two differ in a timestamp near the present; else null.
Json replacement_for_time(const std::string& first, const std::string& second);

// The same, for the first word that differs between two texts that are otherwise alike. The words around it stay
// compared. Null if the texts are one word each, are not alike, or that word is not `made_up`.
Json replacement_for_token(const std::string& first, const std::string& second,
                           const std::function<bool(const std::string&)>& made_up);

bool is_single_token(const std::string& text);
// Seconds, or thousandths down to billionths of them, since 1970, as a number or as digits.
bool is_epoch_time(const Json& value);
// Whether a value is so unlikely to recur by chance that it can be paired, not just ignored.
bool looks_like_id(const Json& value);

}  // namespace ordeal
