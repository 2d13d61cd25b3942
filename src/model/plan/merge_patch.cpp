#include "plan/merge_patch.hpp"

namespace ordeal {

void merge_patch(Json& value, JsonSpan& span, const Json& patch, const JsonSpan& patch_span, NewObjects new_objects) {
  if (!patch.is_object() || !value.is_object()) {
    const bool stays_whole = !patch.is_object() || new_objects == NewObjects::stay_whole;
    value = stays_whole ? patch : Json::object();
    span = patch_span;
    if (stays_whole) return;
    span.children.clear();
  }
  for (const JsonSpan& change : patch_span.children) {
    const Json& new_value = *member(patch, change.key);
    auto child = std::ranges::find(span.children, change.key, &JsonSpan::key);
    if (new_value.is_null()) {
      if (child != span.children.end()) span.children.erase(child);
      value.erase(change.key);
    } else {
      merge_patch(value[change.key], child != span.children.end() ? *child : span.children.emplace_back(), new_value,
                  change, new_objects);
    }
  }
}

}  // namespace ordeal
