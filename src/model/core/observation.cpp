#include "core/observation.hpp"

#include "core/bytes.hpp"
#include "core/json_text.hpp"

namespace ordeal {

Reply Reply::failed(Failure failure, std::string explanation) {
  return {.value = object_of("failure", failure_name(failure)),
          .outcome = Outcome::of_failure(failure),
          .explanation = std::move(explanation)};
}

Reply Reply::of_exit(int exit) { return {object_of("exit", exit), Outcome::of_exit(exit)}; }

Reply Reply::of_error(Json type, Json message) {
  Outcome outcome = Outcome::refusal(to_plain_text(type));
  Json error = object_of("type", std::move(type));
  append_member(error, "message", std::move(message));
  return {object_of("error", std::move(error)), std::move(outcome)};
}

std::string apply_masks(std::string text, const Masks& masks) {
  for (const Mask& mask : masks) replace_all(text, mask.text, mask.label);
  return text;
}

Json apply_masks(const Json& value, const Masks& masks) {
  if (masks.empty()) return value;
  if (value.is_string()) return apply_masks(string_of(value), masks);
  if (is_number(value)) {
    const auto found = std::ranges::find(masks, to_text(value), &Mask::text);
    return found == masks.end() ? value : Json(found->label);
  }
  if (!value.is_structured()) return value;
  if (member(value, "$base64") != nullptr) return bytes_to_json(apply_masks(json_to_bytes(value), masks));
  Json masked = value.is_object() ? Json::object() : Json::array();
  for (auto item = value.begin(); item != value.end(); ++item) {
    if (value.is_object()) {
      append_member(masked, apply_masks(item.key(), masks), apply_masks(*item, masks));
    } else {
      masked.push_back(apply_masks(*item, masks));
    }
  }
  return masked;
}

}  // namespace ordeal
