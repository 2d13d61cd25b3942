#include "compare/literal.hpp"

#include "core/json_text.hpp"
#include "documents/body.hpp"

namespace ordeal {
namespace {

std::optional<std::string> raw_text_at(const Observation& observation, const Path& path) {
  for (const RawJson& raw : observation.raw) {
    if (!starts_with(path, raw.at)) continue;
    if (path.size() == raw.at.size() && raw.under.empty()) return raw.text;
    const JsonSpan root = locate_json(raw.text);
    const JsonSpan* span = raw.under.empty() ? &root : root.child(raw.under);
    for (size_t at = raw.at.size(); at < path.size() && span != nullptr; ++at) {
      const auto* key = std::get_if<std::string>(&path[at]);
      span = key != nullptr ? span->child(*key) : &span->children.at(std::get<size_t>(path[at]));
    }
    if (span != nullptr) return raw.text.substr(span->begin, span->end - span->begin);
  }
  return std::nullopt;
}

void spell_out(Json& value, const RuleCursor& rules, Path& path, const Observation& observation, const Json* expected) {
  const bool holds_raw_text = std::ranges::any_of(
      observation.raw, [&](const RawJson& raw) { return raw.at.size() > path.size() && starts_with(raw.at, path); });
  if (rules.find(Rule::Action::literal) != nullptr) {
    const Json* wanted = expected != nullptr ? find_at(*expected, path) : nullptr;
    if (wanted != nullptr && !wanted->is_string() && !holds_raw_text) return;
    visit_values(value, take_reading);
    if (!holds_raw_text) {
      if (!is_written_as_failure(value)) value = raw_text_at(observation, path).value_or(to_plain_text(value));
      return;
    }
    // The rule names a whole reply: its body is what has a spelling.
    for (const RawJson& raw : observation.raw) {
      if (!starts_with(raw.at, path)) continue;
      if (Json* part = find_at(value, std::span(raw.at).subspan(path.size())))
        *part = *raw_text_at(observation, raw.at);
    }
    return;
  }
  if (!value.is_structured()) return;
  size_t index = 0;
  for (auto item = value.begin(); item != value.end(); ++item, ++index) {
    path.push_back(value.is_object() ? PathStep(item.key()) : PathStep(index));
    const RuleCursor inner = !value.is_object()                              ? rules.at_index(index)
                             : path.size() == 1 && item.key() == "interface" ? rules.at_interface()
                                                                             : rules.at_key(item.key());
    if (inner.may_reach(Rule::Action::literal)) spell_out(*item, inner, path, observation, expected);
    path.pop_back();
  }
}

std::string without_layout(std::string_view text) {
  text = text.substr(0, text.find_last_not_of(" \t\r\n") + 1);
  return std::string(text.substr(std::min(text.find_first_not_of(" \t\r\n"), text.size())));
}

bool says_more_than(const Json& value, const PerSide<std::string>& texts) {
  if (texts.old_side == texts.new_side) return false;
  const PerSide<std::optional<Parsed>> parsed{parse_as(Format::json, texts.old_side),
                                              parse_as(Format::json, texts.new_side)};
  return is_number(value) || !parsed.old_side || !parsed.new_side ||
         !same_value(parsed.old_side->quirks, parsed.new_side->quirks);
}

}  // namespace

std::optional<PerSide<Json>> spell_out_probes(PerSide<const Observation*> observations, PerSide<const Json*> values) {
  std::optional<PerSide<Json>> spelled;
  for (const Role side : both_roles) {
    for (const RawJson& raw : observations[side]->raw) {
      if (raw.at.size() != 2 || raw.at.front() == PathStep("outcome") || raw.at.front() == PathStep("interface"))
        continue;
      const PerSide<const Json*> seen{find_at(*values.old_side, raw.at), find_at(*values.new_side, raw.at)};
      if (seen.old_side == nullptr || seen.new_side == nullptr || !same_value(*seen.old_side, *seen.new_side)) continue;
      PerSide<std::string> texts;
      for (const Role role : both_roles)
        texts[role] = without_layout(raw_text_at(*observations[role], raw.at).value_or(to_plain_text(*seen[role])));
      if (!says_more_than(*seen.old_side, texts)) continue;
      if (!spelled) spelled = PerSide<Json>{*values.old_side, *values.new_side};
      for (const Role role : both_roles) *find_at((*spelled)[role], raw.at) = texts[role];
    }
  }
  return spelled;
}

std::optional<Json> spell_out_literals(const Observation& observation, const RuleCursor& rules, const Json* expected) {
  if (!rules.may_reach(Rule::Action::literal) || &observation.value == expected) return std::nullopt;
  Json spelled = observation.value;
  Path path;
  spell_out(spelled, rules, path, observation, expected);
  return spelled;
}

}  // namespace ordeal
