#include "core/abridge.hpp"

#include <fmt/format.h>

#include "core/bytes.hpp"

namespace ordeal {
namespace {

Json abridge_within(const Json& value, size_t& room, int levels) {
  constexpr size_t least_text = 80;
  constexpr size_t cost_of_value = 8;
  const auto spend = [&](size_t bytes) { room -= std::min(room, bytes); };
  spend(cost_of_value);
  if (value.is_string()) {
    const std::string& text = string_of(value);
    const std::string_view start = first_characters(text, std::max(room, least_text));
    spend(start.size());
    return start.size() == text.size() ? text : fmt::format("{}<{} more bytes>", start, text.size() - start.size());
  }
  if (!value.is_structured()) return value;
  if (levels == 0) return "<nested too deep to show>";
  Json kept = value.is_object() ? Json::object() : Json::array();
  for (auto item = value.begin(); item != value.end() && room > 0; ++item) {
    if (value.is_object()) {
      spend(item.key().size());
      append_member(kept, item.key(), abridge_within(*item, room, levels - 1));
    } else {
      kept.push_back(abridge_within(*item, room, levels - 1));
    }
  }
  if (kept.size() == value.size()) return kept;
  const std::string marker = fmt::format("<{} more>", value.size() - kept.size());
  (value.is_object() ? kept[marker] : kept.emplace_back()) = marker;
  return kept;
}

}  // namespace

Json abridge(const Json& value, size_t most_bytes) {
  constexpr int levels_of_a_result = 10;
  return abridge_within(value, most_bytes, max_json_depth - levels_of_a_result);
}

}  // namespace ordeal
