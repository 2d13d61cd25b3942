#pragma once

#include "core/json_text.hpp"

namespace ordeal {

// What becomes of an object in a patch that has nothing to be merged into.
enum class NewObjects {
  lose_nulls,  // as RFC 7386 has it
  stay_whole,  // so that a `null` which means something there, as in a request's body, survives
};

// Merges objects key by key. A `null` removes its key, and anything else replaces what is there. Each value keeps the
// span that it was written at.
void merge_patch(Json& value, JsonSpan& span, const Json& patch, const JsonSpan& patch_span, NewObjects new_objects);

}  // namespace ordeal
