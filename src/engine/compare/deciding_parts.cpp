#include "compare/deciding_parts.hpp"

#include "core/json_text.hpp"
#include "core/outcome.hpp"

namespace ordeal {
namespace {

// In a user's own data, such keys as `status` mean nothing special.
bool looks_like_reply(const Json& value) {
  const auto has = [&](const char* key) { return member(value, key) != nullptr; };
  return has("headers") || has("stderr") || (value.size() == 1 && (has("value") || has("error")));
}

}  // namespace

DecidingParts deciding_parts(PerSide<const Json*> replies, const RuleCursor& rules, ReplyPlace place) {
  const auto has_rule = [&](const char* key, Rule::Action action) { return rules.at_key(key).find(action) != nullptr; };
  const auto both_have = [&](const char* key) {
    return member(*replies.old_side, key) != nullptr && member(*replies.new_side, key) != nullptr;
  };
  DecidingParts parts;
  const PerSide<bool> failed{is_written_as_failure(*replies.old_side), is_written_as_failure(*replies.new_side)};
  if (failed.old_side || failed.new_side) {
    const bool is_ignored = has_rule("failure", Rule::Action::ignore);
    if (!is_ignored) parts.in_order.push_back({"failure"});
    // A user's own data may hold that key beside others, and those must still be compared.
    const bool has_more = replies.old_side->size() > 1 || replies.new_side->size() > 1;
    const bool both_failed = failed.old_side && failed.new_side;
    parts.are_all = !place.is_expect &&
                    (is_ignored || (both_failed && !has_more) || has_rule("failure", Rule::Action::ignore_presence));
    if (parts.are_all) return parts;
    // Of two failures, one may have got as far as a status.
    if (both_failed) parts.in_order.push_back({"status"});
  }
  if (!place.is_outcome && !looks_like_reply(*replies.old_side)) return parts;
  for (const char* key : {"status", "exit"}) {
    if (both_have(key) && is_number(*member(*replies.old_side, key))) parts.in_order.push_back({key});
  }
  if (!both_have("error")) {
    parts.in_order.push_back({"error"});
  } else if (!has_rule("error", Rule::Action::ignore) && !has_rule("error", Rule::Action::ignore_presence)) {
    parts.in_order.push_back({"error", "type"});
  }
  return parts;
}

std::string written_kind(const Json& reply) {
  if (is_written_as_failure(reply)) return string_of(reply.front());
  if (const Json* status = member(reply, "status")) return to_plain_text(*status);
  if (const Json* exit = member(reply, "exit")) return "exit " + to_plain_text(*exit);
  if (const Json* type = member(member_or_null(reply, "error"), "type")) return to_plain_text(*type);
  return "ok";
}

}  // namespace ordeal
