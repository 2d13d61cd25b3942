#include "report/wording.hpp"

#include <fmt/format.h>

#include "core/bytes.hpp"
#include "core/json_text.hpp"
#include "core/observation.hpp"

namespace ordeal {
namespace {

std::string describe_argument(const Json& value) {
  if (const Json* id = referenced_id(value)) return "#" + to_plain_text(*id);
  const bool plain =
      value.is_string() && !string_of(value).empty() && string_of(value).find_first_of(" \"\n\t=") == std::string::npos;
  return plain ? string_of(value) : to_text(value);
}

std::string what_differs(const Finding& finding, const ShownStep* last) {
  const Mismatch& mismatch = finding.mismatch;
  const Json& operation = member_or_null(mismatch.event, "op");
  const std::string event = operation.is_string() ? string_of(operation) : describe_event(mismatch.event);
  if (!mismatch.side.empty()) {
    return fmt::format("{} misses its `expect` on {}", event, mismatch.side == "both" ? "both sides" : mismatch.side);
  }
  if (mismatch.is_failed_start())
    return mismatch.values.old_side ? "old does not start, and new does" : "new does not start";
  switch (mismatch.observed_in()) {
    case Contract::interface: return "the interfaces differ";
    case Contract::state: return "state differs after " + event;
    case Contract::effects: return "the effects of " + event + " differ";
    default: break;
  }
  if (last != nullptr && last->skipped) return event + " has a value to refer to on one side only";
  for (const Role role : both_roles) {
    if (last == nullptr || is_success_kind(last->kinds[role]) || !is_success_kind(last->kinds[other_role(role)]))
      continue;
    if (last->kinds[role] == "start") return fmt::format("{} does not start again", role_name(role));
    return fmt::format("{} fails on {}", event, role_name(role));
  }
  if (last != nullptr && last->kinds.old_side != last->kinds.new_side)
    return fmt::format("{} gives {} on old and {} on new", event, last->kinds.old_side, last->kinds.new_side);
  // The place tells one operation's findings apart.
  constexpr std::string_view root = ".outcome.";
  if (!mismatch.general_path.starts_with(root) || mismatch.general_path == ".outcome.value")
    return event + " answers differently";
  return fmt::format("{} differs in {}", event, mismatch.general_path.substr(root.size()));
}

}  // namespace

bool is_success_kind(const std::string& kind) {
  return kind == "ok" || kind == "exit 0" || (kind.size() == 3 && kind[0] >= '1' && kind[0] <= '3');
}

std::string describe_event(const Json& event) {
  std::string text = "start";
  if (const Json* name = member(event, "op")) text = to_plain_text(*name);
  if (const Json* name = member(event, "fault")) text = "enable " + to_plain_text(*name);
  if (const Json* name = member(event, "clear"))
    text = "clear " + (name->is_string() ? string_of(*name) : "every fault");
  if (const Json* wait = member(event, "wait")) text = "wait " + to_plain_text(*wait);
  const Json& args = member_or_null(event, "args");
  for (auto arg = args.begin(); args.is_object() && arg != args.end(); ++arg)
    text += " " + arg.key() + "=" + describe_argument(*arg);
  return text;
}

std::string headline(const Finding& finding) {
  const ShownStep* last = finding.steps.empty() ? nullptr : &finding.steps.back();
  std::string text = what_differs(finding, last);
  if (!finding.mismatch.outside.empty()) text += " (" + finding.mismatch.outside + ")";
  if (last == nullptr || finding.faults.empty() || !finding.mismatch.event.contains("op")) return text;
  if (!last->faults.empty()) return fmt::format("{} during {}", text, fmt::join(last->faults, " and "));
  if (finding.contract != Contract::recovery)
    return fmt::format("{} after {}", text, fmt::join(finding.faults, " and "));
  return fmt::format("{}{} {} {} cleared", text, finding.mismatch.observed_in() == Contract::state ? " once" : " after",
                     fmt::join(finding.faults, " and "), finding.faults.size() == 1 ? "is" : "are");
}

std::string describe_attempts(size_t attempted, size_t reproduced) {
  return fmt::format("attempted {} / reproduced {}", attempted, reproduced);
}

std::string describe_value(const std::optional<Json>& value) {
  if (!value) return "(absent)";
  // Spaced like the files that people write.
  std::string text = to_pretty_text(Json::array({*value}));
  if (std::ranges::count(text, '\n') != 3) return to_text(*value);
  return text.substr(4, text.size() - 7);
}

std::string to_spaced_text(const Json& value) {
  if (!value.is_structured()) return to_text(value);
  std::vector<std::string> parts;
  for (auto item = value.begin(); item != value.end(); ++item)
    parts.push_back((value.is_object() ? to_text(item.key()) + ": " : "") + to_spaced_text(*item));
  return value.is_object() ? fmt::format("{{{}}}", fmt::join(parts, ", "))
                           : fmt::format("[{}]", fmt::join(parts, ", "));
}

std::string describe_mismatch(const Mismatch& mismatch, size_t longest_value) {
  return fmt::format("step {}, {}: old {}, new {}", mismatch.step, format_path(mismatch.path),
                     first_characters(describe_value(mismatch.values.old_side), longest_value),
                     first_characters(describe_value(mismatch.values.new_side), longest_value));
}

std::string describe_outcome(const ShownStep& step, Role role) {
  if (step.skipped) return "skipped";
  const Json& outcome = member_or_null(step.observations[role], "outcome");
  if (step.observations[role].is_null() || (!step.event.contains("op") && outcome.empty())) return {};
  const Json* value = member(outcome, "value");
  return step.kinds[role] == "ok" && value != nullptr && !value->is_object() && *value != ignored_label
             ? to_text(*value)
             : step.kinds[role];
}

std::string count_of(size_t count, std::string_view one, std::string_view many) {
  return count == 1     ? fmt::format("1 {}", one)
         : many.empty() ? fmt::format("{} {}s", count, one)
                        : fmt::format("{} {}", count, many);
}

std::vector<std::vector<const Finding*>> group_findings(const std::vector<Finding>& findings) {
  std::vector<std::vector<const Finding*>> groups;
  std::map<std::string, size_t> places;
  for (const Finding& finding : findings) {
    const size_t place = places.try_emplace(finding.group(), groups.size()).first->second;
    groups.resize(places.size());
    groups[place].push_back(&finding);
  }
  return groups;
}

std::string printable(std::string_view text, bool keep_newlines) {
  std::string safe;
  while (!text.empty()) {
    const size_t length = utf8_length(text);
    const std::string_view letter = text.substr(0, std::max<size_t>(length, 1));
    const auto first = static_cast<unsigned char>(letter.front());
    const bool is_control = first < 0x20 || first == 0x7f || (letter >= "\u0080" && letter <= "\u009f");
    const bool turns_text =
        (letter >= "\xE2\x80\xAA" && letter <= "\xE2\x80\xAE") ||
        (letter >= "\xE2\x81\xA6" && letter <= "\xE2\x81\xA9");  // NOLINT(misc-misleading-bidirectional)
    if (first == '\n') {
      safe += keep_newlines ? "\n" : "\\n";
    } else if (length == 0 || is_control || turns_text || letter == "\xEF\xBF\xBE" || letter == "\xEF\xBF\xBF") {
      for (const char byte : letter) safe += fmt::format("\\x{:02x}", static_cast<unsigned char>(byte));
    } else {
      safe += letter;
    }
    text.remove_prefix(letter.size());
  }
  return safe;
}

}  // namespace ordeal
