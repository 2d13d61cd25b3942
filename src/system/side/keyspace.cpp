#include <re2/re2.h>

#include "core/bytes.hpp"
#include "core/json_text.hpp"
#include "documents/format.hpp"
#include "side/probes.hpp"

namespace ordeal {
namespace {

constexpr std::string_view json_type = "ReJSON-RL";

struct KeyspaceFailure {
  Reply reply;
};

std::string as_key(const Json& name) {
  return name.is_string() ? string_of(name) : percent_encode(json_to_bytes(name));
}

// [k, v, k, v] as an object with sorted keys.
Json pairs_to_object(const Json& flat) {
  std::map<std::string, Json> sorted;
  for (size_t at = 0; flat.is_array() && at + 1 < flat.size(); at += 2) sorted[as_key(flat[at])] = flat[at + 1];
  Json object = Json::object();
  for (auto& [key, value] : sorted) append_member(object, key, std::move(value));
  return object;
}

// It uses plain read commands, pipelined: a script would be quicker, but would itself change the server.
class KeyspaceReader {
 public:
  explicit KeyspaceReader(Service& service) : service_(service) {}

  Json read_all() {
    static const RE2 database(R"((?m)^db([1-9]\d*):keys=[1-9])");
    const std::vector<Json> first = ask({Json::array({"KEYS", "*"}), Json::array({"INFO", "keyspace"})});
    if (!first[0].is_array())
      throw KeyspaceFailure{Reply::failed(Failure::malformed, "KEYS gave " + to_text(first[0]))};
    const std::string info = to_plain_text(first[1]);
    // How Redis and Valkey count the hashes that have a field with an expiry. Older servers have neither, nor HPTTL.
    static const RE2 expiring_fields("(subexpiry|keys_with_volatile_items)=[1-9]");
    has_expiring_fields_ = RE2::PartialMatch(info, expiring_fields);
    read_keys(first[0], "");
    re2::StringPiece rest(info);
    for (std::string number; RE2::FindAndConsume(&rest, database, &number);) {
      read_keys(ask({Json::array({"SELECT", number}), Json::array({"KEYS", "*"})})[1], "db" + number + "/");
      ask({Json::array({"SELECT", "0"})});
    }
    return std::move(keys_);
  }

 private:
  // Each reply's value, or its error.
  std::vector<Json> ask(const std::vector<Json>& commands) {
    constexpr size_t most_at_once = 500;
    std::vector<Json> values;
    for (size_t at = 0; at < commands.size(); at += most_at_once) {
      const auto batch = std::span(commands).subspan(at, std::min(most_at_once, commands.size() - at));
      for (Reply& reply : service_.send_all(batch, service_.spare_connection())) {
        if (reply.outcome.is_failure()) throw KeyspaceFailure{std::move(reply)};
        Json* value = member(reply.value, "value");
        values.push_back(std::move(value != nullptr ? *value : reply.value));
      }
    }
    return values;
  }

  static Json read_command(const std::string& type, const Json& key) {
    if (type == "string") return Json::array({"GET", key});
    if (type == "list") return Json::array({"LRANGE", key, 0, -1});
    if (type == "set") return Json::array({"SMEMBERS", key});
    if (type == "hash") return Json::array({"HGETALL", key});
    if (type == "zset") return Json::array({"ZRANGE", key, 0, -1, "WITHSCORES"});
    if (type == "stream") return Json::array({"XRANGE", key, "-", "+"});
    if (type == json_type) return Json::array({"JSON.GET", key});
    return Json::array({"DUMP", key});
  }

  void read_keys(Json names, const std::string& prefix) {
    if (!names.is_array()) return;
    std::sort(names.begin(), names.end(),
              [](const Json& left, const Json& right) { return as_key(left) < as_key(right); });
    std::vector<Json> commands;
    for (const Json& name : names)
      commands.insert(commands.end(), {Json::array({"TYPE", name}), Json::array({"PTTL", name})});
    const std::vector<Json> facts = ask(commands);
    commands.clear();
    for (size_t at = 0; at < names.size(); ++at)
      commands.push_back(read_command(to_plain_text(facts[2 * at]), names[at]));
    std::vector<Json> values = ask(commands);
    for (size_t at = 0; at < names.size(); ++at) {
      const std::string type = to_plain_text(facts[2 * at]);
      if (type == "none") continue;
      Json& entry = append_member(keys_, prefix + as_key(names[at]), object_of("type", type));
      const Json expiring = type == "hash" && has_expiring_fields_ ? expiring_fields_of(names[at], values[at]) : Json();
      append_member(entry, "value", normalise(type, std::move(values[at])));
      // The time that is left differs at every reading.
      append_member(entry, "expires", facts[2 * at + 1].is_number() && to_double(facts[2 * at + 1]) >= 0);
      if (!expiring.is_null()) append_member(entry, "expiring_fields", expiring);
      if (type == "stream") add_stream_groups(names[at], entry);
    }
  }

  // Sorted; null if there are none.
  Json expiring_fields_of(const Json& key, const Json& pairs) {
    Json fields = Json::array();
    for (size_t at = 0; pairs.is_array() && at < pairs.size(); at += 2) fields.push_back(pairs[at]);
    const Json left = ask({Json::array({"HPTTL", key, "FIELDS", fields.size(), fields})}).front();
    std::set<std::string> names;
    for (size_t at = 0; left.is_array() && at < std::min(left.size(), fields.size()); ++at) {
      if (left[at].is_number() && to_double(left[at]) >= 0) names.insert(as_key(fields[at]));
    }
    return names.empty() ? Json() : Json(names);
  }

  static Json normalise(const std::string& type, Json value) {
    const bool is_bytes = value.is_string() || member(value, "$base64") != nullptr;
    if (is_bytes && type == json_type) return json_or_bytes(json_to_bytes(value));
    if (is_bytes && type != "string") {
      // A DUMP ends in two bytes of the server's version and eight of checksum.
      constexpr size_t footer = 10;
      const std::string dump = json_to_bytes(value);
      return bytes_to_json(std::string_view(dump).substr(0, dump.size() - std::min(dump.size(), footer)));
    }
    if (!value.is_array()) return value;
    if (type == "set")
      std::sort(value.begin(), value.end(),
                [](const Json& left, const Json& right) { return as_key(left) < as_key(right); });
    if (type != "hash" && type != "zset") return value;
    Json object = pairs_to_object(value);
    // Versions spell one score with more or fewer digits.
    for (Json& score : object) {
      const double number = type == "zset" ? std::strtod(to_plain_text(score).c_str(), nullptr) : NAN;
      if (std::isfinite(number)) score = number;
    }
    return object;
  }

  // Only what every version reports, and nothing that moves with the clock.
  void add_stream_groups(const Json& key, Json& entry) {
    const std::vector<Json> info = ask({Json::array({"XINFO", "STREAM", key}), Json::array({"XINFO", "GROUPS", key})});
    append_member(entry, "last_id", member_or_null(pairs_to_object(info[0]), "last-generated-id"));
    Json& groups = append_member(entry, "groups", Json::object());
    for (size_t at = 0; info[1].is_array() && at < info[1].size(); ++at) {
      const Json facts = pairs_to_object(info[1][at]);
      const Json& name = member_or_null(facts, "name");
      const std::vector<Json> more =
          ask({Json::array({"XINFO", "CONSUMERS", key, name}), Json::array({"XPENDING", key, name, "-", "+", 10000})});
      Json group{{"last_delivered", member_or_null(facts, "last-delivered-id")},
                 {"consumers", Json::array()},
                 {"pending", Json::array()}};
      for (const Json& consumer : more[0])
        group["consumers"].push_back(member_or_null(pairs_to_object(consumer), "name"));
      for (const Json& pending : more[1]) {
        if (pending.is_array() && pending.size() >= 2)
          group["pending"].push_back(Json::array({pending[0], pending[1]}));
      }
      groups[as_key(name)] = std::move(group);
    }
  }

  Service& service_;
  Json keys_ = Json::object();
  bool has_expiring_fields_ = false;
};

}  // namespace

Reply read_keyspace(Service& service) {
  try {
    return {KeyspaceReader(service).read_all()};
  } catch (KeyspaceFailure& failure) {
    return std::move(failure.reply);
  }
}

}  // namespace ordeal
