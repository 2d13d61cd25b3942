#include "compare/messages.hpp"

#include <re2/re2.h>

#include "core/bytes.hpp"
#include "core/json_text.hpp"
#include "documents/body.hpp"
#include "drivers/content_coding.hpp"

namespace ordeal {
namespace {

bool is_text_or_bytes(const Json& value) {
  return value.is_string() || (value.size() == 1 && member(value, "$base64") != nullptr);
}

// Those that the text of a document shows by itself.
void erase_quirks_of_text(Json& message) {
  Json* quirks = member(message, "quirks");
  if (quirks == nullptr || !quirks->is_object()) return;
  for (const char* name :
       {"byte_order_mark", "line_ends", "duplicate_keys", "declared_encoding", "ends_inside_tag", "ignored_markup"})
    quirks->erase(name);
}

// A label such as <time> would be an element that is never closed.
std::string replacement_in(Format format, std::string replacement) {
  static const RE2 label(R"(<([\w ]+)>)");
  if (is_markup(format) && replacement.find("</") == std::string::npos)
    RE2::GlobalReplace(&replacement, label, "&lt;\\1&gt;");
  return replacement;
}

// Both replies were still coming when the wait ended, so only what both have by then says anything.
void cut_to_shorter(PerSide<Json>& messages, const char* key) {
  const PerSide<Json*> parts{member(messages.old_side, key), member(messages.new_side, key)};
  if (parts.old_side == nullptr || parts.new_side == nullptr) return;
  if (parts.old_side->is_array() && parts.new_side->is_array()) {
    const auto whole_items = [](const Json& list) {
      const bool ends_in_half =
          !list.empty() && (list.back().contains("unfinished") || list.back().contains("$not_json"));
      return list.size() - (ends_in_half ? 1 : 0);
    };
    const auto shared = static_cast<ptrdiff_t>(std::min(whole_items(*parts.old_side), whole_items(*parts.new_side)));
    for (const Role role : both_roles) {
      if (shared > 0) parts[role]->erase(parts[role]->begin() + shared, parts[role]->end());
    }
  } else if (is_text_or_bytes(*parts.old_side) && is_text_or_bytes(*parts.new_side)) {
    const PerSide<std::string> bytes{json_to_bytes(*parts.old_side), json_to_bytes(*parts.new_side)};
    const size_t shared = std::min(bytes.old_side.size(), bytes.new_side.size());
    for (const Role role : both_roles) {
      if (shared > 0) *parts[role] = bytes_to_json(std::string_view(bytes[role]).substr(0, shared));
    }
  }
}

// These say only that a body is not what its label says. Where the bodies differ, that is told already.
void erase_quirks_of_label(Json& quirks) {
  for (const char* name : {"invalid_json", "invalid_multipart"}) quirks.erase(name);
}

}  // namespace

Json after_body_rules(Json message, const RuleCursor& rules, const Masks& masks) {
  using Action = Rule::Action;
  const std::optional<Format> format = format_of_message(message);
  const Json* body = member(message, "body");
  if (!format || body == nullptr) return message;
  const RuleCursor on_body = rules.at_key("body");
  const auto has = [&](Action action) { return on_body.find(action) != nullptr; };
  if (has(Action::ignore) || has(Action::ignore_presence) || has(Action::literal) ||
      (has(Action::alias) && body->is_string())) {
    const Json quirks = member_or_null(take_reading(message), "quirks");
    if (has(Action::literal)) keep_quirks_of_wire(message, quirks);
    if (quirks.contains("bare_line_feeds")) add_quirk(message, "bare_line_feeds", true);
    return message;
  }
  if (!has(Action::replace) || !body->is_string() || !message.contains("document")) return message;

  const std::string masked = apply_masks(string_of(*body), masks);
  std::string text = masked;
  on_body.for_each(Action::replace, [&](const Rule& rule) {
    RE2::GlobalReplace(&text, *rule.regex, replacement_in(*format, rule.replacement));
  });
  if (text == masked) return message;
  erase_quirks_of_text(message);
  // The labels of a side's own addresses would be elements too. They come back when the leaves are compared.
  for (const Mask& mask : masks) replace_all(text, mask.label, mask.text);
  set_document(message, *format, text);
  return message;
}

MessagesToCompare choose_what_to_compare(PerSide<const Json*> messages, const RuleCursor& rules, const Lens& lens,
                                         bool texts_agree) {
  MessagesToCompare chosen;
  PerSide<Json>& values = chosen.values;
  bool is_arriving = true;
  for (const Role role : both_roles) {
    values[role] = after_body_rules(*messages[role], rules, lens.masks(role));
    if (!member_or_null(values[role], "quirks").is_object()) values[role]["quirks"] = Json::object();
    is_arriving = values[role]["quirks"].erase(std::string(still_arriving_quirk)) > 0 && is_arriving;
  }
  const auto has_text = [&](Role role) { return is_text_or_bytes(member_or_null(values[role], "body")); };
  const auto has_document = [&](Role role) { return values[role].contains("document"); };
  const bool has_one_format = format_of_message(values.old_side) == format_of_message(values.new_side);
  // A single line of JSON Lines is JSON too, and has its paths and its rules under `body`.
  if (!texts_agree && has_one_format && std::ranges::all_of(both_roles, has_document) &&
      (std::ranges::any_of(both_roles, has_text) || !values.old_side.contains("body"))) {
    chosen.by_document = format_of_message(values.old_side);
  }
  if (is_arriving) cut_to_shorter(values, chosen.by_document ? "document" : "body");

  const bool compares_text = !chosen.by_document && std::ranges::any_of(both_roles, has_text);
  const auto has_line_ends = [&](Role role) { return values[role]["quirks"].contains("line_ends"); };
  const bool both_have_line_ends = std::ranges::all_of(both_roles, has_line_ends);
  for (Json* value : {&values.old_side, &values.new_side}) {
    value->erase(std::string(format_member));
    value->erase(chosen.by_document ? "body" : "document");
    if (compares_text) erase_quirks_of_text(*value);
    if (!texts_agree) erase_quirks_of_label((*value)["quirks"]);
    if (!both_have_line_ends) (*value)["quirks"].erase("line_ends");
  }
  return chosen;
}

std::optional<PerSide<Json>> as_file_messages(const Plan& plan, const Path& at, PerSide<const Json*> texts) {
  const auto probe = std::ranges::find(plan.probes, at, &Probe::at);
  if (probe == plan.probes.end() || !probe->named_format) return std::nullopt;
  PerSide<Json> messages;
  for (const Role role : both_roles) {
    if (!is_text_or_bytes(*texts[role])) return std::nullopt;
    messages[role] = object_of("body", *texts[role]);
    set_document(messages[role], *probe->named_format, json_to_bytes(*texts[role]));
    if (!messages[role].contains("document")) return std::nullopt;
  }
  return messages;
}

PerSide<Json> shared_order(PerSide<const Json*> orders) {
  std::unordered_map<std::string, ptrdiff_t> surplus;
  for (const Json& name : *orders.old_side) ++surplus[to_plain_text(name)];
  for (const Json& name : *orders.new_side) --surplus[to_plain_text(name)];
  PerSide<Json> shared{Json::array(), Json::array()};
  for (const Role role : both_roles) {
    for (const Json& name : *orders[role]) {
      if (surplus[to_plain_text(name)] == 0) shared[role].push_back(name);
    }
  }
  return shared;
}

std::optional<Json> with_expected_body_decoded(const Json& expected, const Json& message) {
  const Json& body = member_or_null(expected, "body");
  const Json* headers = member(message, "headers");
  if (!body.is_object() || !is_text_or_bytes(body) || headers == nullptr ||
      same_value(body, member_or_null(message, "body")))
    return std::nullopt;
  const auto header = [&](std::string_view name) {
    const Json* value = member(*headers, name);
    return value != nullptr ? to_plain_text(*value) : std::string();
  };
  Decoded decoded = undo_codings(json_to_bytes(body), header("content-encoding"));
  Json read;
  add_body(read, decoded.end == Decoded::End::whole ? std::move(decoded.bytes) : json_to_bytes(body),
           header("content-type"));
  Json newer = expected;
  newer["body"] = std::move(read["body"]);
  return newer;
}

}  // namespace ordeal
