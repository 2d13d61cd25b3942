#include "core/observation.hpp"

#include "core/bytes.hpp"
#include "core/json_text.hpp"

namespace ordeal {

Reply Reply::failed(Failure failure, std::string explanation) {
  constexpr std::array<const char*, 6> names{"timeout", "reset", "malformed", "exited", "down", "start"};
  return {.outcome = object_of("failure", names.at(static_cast<size_t>(failure))),
          .explanation = std::move(explanation)};
}

bool is_failure(const Json& outcome) { return outcome.size() == 1 && member_or_null(outcome, "failure").is_string(); }

bool is_success(const Json& outcome) {
  if (const Json* status = member(outcome, "status")) return status->is_number() && to_double(*status) < 400;
  if (const Json* exit = member(outcome, "exit")) return exit->is_number() && to_double(*exit) == 0;
  return !is_failure(outcome) && member(outcome, "error") == nullptr;
}

std::string outcome_kind(const Json& outcome) {
  if (is_failure(outcome)) return string_of(outcome.front());
  if (const Json* status = member(outcome, "status")) return to_plain_text(*status);
  if (const Json* exit = member(outcome, "exit")) return "exit " + to_plain_text(*exit);
  if (const Json* type = member(member_or_null(outcome, "error"), "type")) return to_plain_text(*type);
  return "ok";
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
