#include "compare/spellings.hpp"

#include <set>

#include "core/bytes.hpp"
#include "core/json_text.hpp"
#include "documents/media_type.hpp"
#include "drivers/resp_message.hpp"

namespace ordeal {
namespace {

bool is_asked_for(const RuleCursor& rules) { return rules.find(Rule::Action::literal) != nullptr; }

std::string plain_media_type(const Json& value) {
  MediaType type = MediaType::parse(to_plain_text(value));
  if (type.format() == Format::multipart) type.parameters.erase("boundary");
  return type.text();
}

// Whether a library sends this by itself. A value that a program has chosen is compared.
bool names_the_library(const std::string& name, const Json& value) {
  static const std::set<std::string> whatever_the_value{
      "accept-encoding", "http2-settings", "proxy-connection", "sec-websocket-key", "sec-websocket-extensions", "te"};
  static const std::set<std::pair<std::string, std::string>> usual_values{
      {"accept", "*/*"},
      {"accept", "application/json, text/plain, */*"},                     // axios
      {"accept", "text/html, image/gif, image/jpeg, *; q=.2, */*; q=.2"},  // Java
      {"accept-language", "*"},
      {"upgrade", "h2c"}};
  return whatever_the_value.contains(name) || name.starts_with("sec-fetch-") ||
         (value.is_string() && usual_values.contains({name, string_of(value)}));
}

PerSide<Json> plain_headers(PerSide<const Json*> headers, const RuleCursor& rules, bool of_call) {
  PerSide<Json> plain{Json::object(), Json::object()};
  for (const Role role : both_roles) {
    for (const auto& [name, value] : headers[role]->get_ref<const Json::object_t&>()) {
      const Json* other = member(*headers[other_role(role)], name);
      const bool is_library_s =
          of_call && names_the_library(name, value) && (other == nullptr || names_the_library(name, *other));
      const bool is_one_type =
          name == "content-type" && other != nullptr && plain_media_type(value) == plain_media_type(*other);
      const bool is_one_protocol =
          name == "upgrade" && other != nullptr && to_lower(to_plain_text(value)) == to_lower(to_plain_text(*other));
      if ((!is_library_s && !is_one_type && !is_one_protocol) || is_asked_for(rules.at_key(name)))
        append_member(plain[role], name, value);
    }
  }
  return plain;
}

// Where a command's options begin. Before that, and after the first word that is no option, letters are data.
struct RespOptions {
  size_t from = 0;
  bool go_past_numbers = true;
};

std::optional<RespOptions> options_of(const std::string& command) {
  static const std::vector<std::pair<std::string_view, RespOptions>> table{
      {" flushall flushdb xread xreadgroup ", {1}},
      {" getex scan ", {2}},
      {" zadd xadd xtrim linsert ", {2, false}},
      {" set expire pexpire expireat pexpireat hscan sscan zscan lmove blmove copy zrank zrevrank ", {3}},
      {" zrange zrevrange zrangebyscore zrevrangebyscore zrangebylex zrevrangebylex xrange xrevrange ", {4}}};
  for (const auto& [commands, options] : table) {
    if (commands.find(' ' + command + ' ') != std::string_view::npos) return options;
  }
  return std::nullopt;
}

void fold_options(Json& words, const RespOptions& options) {
  static const std::set<std::string> keywords{
      "after",  "async",   "before", "block",      "bylex",     "byscore",    "ch",   "count", "db",      "ex",
      "exat",   "get",     "group",  "gt",         "incr",      "keepttl",    "left", "limit", "lt",      "match",
      "maxlen", "minid",   "noack",  "nomkstream", "nx",        "persist",    "px",   "pxat",  "replace", "rev",
      "right",  "streams", "sync",   "type",       "withscore", "withscores", "xx"};
  for (size_t at = options.from; at < words.size(); ++at) {
    const std::string word = to_lower(to_plain_text(words[at]));
    if (!keywords.contains(word)) {
      if (!options.go_past_numbers || word.find_first_not_of("-0123456789") != std::string::npos) return;
      continue;
    }
    words[at] = word;
    if (word == "streams" || word == "before" || word == "after") return;  // data follows
    at += word == "match" || word == "type" ? 1 : word == "group" ? 2 : 0;
  }
}

Json plain_command(const Json& call) {
  Json words = call.is_string() ? inline_command_words(string_of(call)) : call;
  if (!words.is_array() || words.empty() || !words.front().is_string()) return call;
  if (string_of(words.front()).find_first_of("\"'") != std::string::npos) return call;
  const std::string command = to_lower(string_of(words.front()));
  words.front() = command;
  constexpr std::string_view with_subcommands =
      " acl client cluster command config function memory object pubsub script xgroup xinfo ";
  if (words.size() > 1 && words[1].is_string() && with_subcommands.find(' ' + command + ' ') != std::string_view::npos)
    words[1] = to_lower(string_of(words[1]));
  if (const auto options = options_of(command)) fold_options(words, *options);
  return words;
}

// CLIENT SETINFO, by which a library tells the server its name and version.
bool introduces_library(const Json& call) {
  return call.is_array() && call.size() > 1 && to_lower(to_plain_text(call[0])) == "client" &&
         to_lower(to_plain_text(call[1])) == "setinfo";
}

// Old's spelling stands for both wherever they mean the same, so that a finding shows what was really sent.
PerSide<Json> plain_calls(PerSide<const Json*> calls) {
  if (introduces_library(*calls.old_side) && introduces_library(*calls.new_side))
    return {*calls.old_side, *calls.old_side};
  PerSide<Json> plain{plain_command(*calls.old_side), plain_command(*calls.new_side)};
  if (!calls.old_side->is_array() || !calls.new_side->is_array()) return plain;
  Json aligned = *calls.new_side;
  for (size_t at = 0; at < std::min(calls.old_side->size(), aligned.size()); ++at) {
    if (same_value(plain.old_side[at], plain.new_side[at])) aligned[at] = (*calls.old_side)[at];
  }
  return {*calls.old_side, std::move(aligned)};
}

// Rules may count calls, so the lists stay as they are if both sides introduce themselves at the same places.
std::optional<PerSide<Json>> without_introductions(PerSide<const Json*> lists) {
  if (!lists.old_side->is_array() || !lists.new_side->is_array()) return std::nullopt;
  PerSide<std::vector<size_t>> places;
  for (const Role role : both_roles) {
    for (size_t at = 0; at < lists[role]->size(); ++at) {
      if (introduces_library((*lists[role])[at])) places[role].push_back(at);
    }
  }
  if (places.old_side == places.new_side) return std::nullopt;
  PerSide<Json> rest{Json::array(), Json::array()};
  for (const Role role : both_roles)
    std::remove_copy_if(lists[role]->begin(), lists[role]->end(), std::back_inserter(rest[role]), introduces_library);
  return rest;
}

}  // namespace

std::optional<PerSide<Json>> without_spellings(Spelled what, PerSide<const Json*> values, const RuleCursor& rules) {
  if (same_value(*values.old_side, *values.new_side)) return std::nullopt;
  switch (what) {
    case Spelled::resp_calls:
      return rules.may_reach(Rule::Action::literal) ? std::nullopt : without_introductions(values);
    case Spelled::resp_call:
      return rules.may_reach(Rule::Action::literal) ? std::nullopt : std::optional(plain_calls(values));
    case Spelled::reply_headers:
    case Spelled::call_headers: break;
  }
  if (!values.old_side->is_object() || !values.new_side->is_object()) return std::nullopt;
  return plain_headers(values, rules, what == Spelled::call_headers);
}

}  // namespace ordeal
