#pragma once

#include <memory>
#include <string>
#include <vector>

#include "core/path.hpp"
#include "jq/query.hpp"
#include "plan/envelope.hpp"

namespace re2 {
class RE2;
}

namespace ordeal {

// Where a rule applies.
struct Selector {
  std::string text;
  PathPattern at;
  std::vector<std::string> in;  // empty: after every event
  std::optional<Query> when;
};

struct Rule {
  enum class Action {
    ignore,
    ignore_presence,
    literal,
    unordered,
    tolerance,
    replace,
    alias,
    additive,
    varies,
    constant
  };

  Selector where;
  Action action = Action::ignore;
  bool keep_type = false;  // with `ignore` or `alias`: the JSON type is still compared
  size_t group = 1;        // `unordered` takes this many items at a time
  std::string family;      // `alias` pairs the ids of each family apart
  double absolute = 0;
  double relative = 0;
  std::shared_ptr<const re2::RE2> regex;
  std::string replacement;  // or the UUID of `constant`
  std::shared_ptr<const Envelope> envelope;

  bool is_built_in = false;  // it comes from a database's catalogue
  std::string name;          // under which a result counts what it excuses
  std::shared_ptr<const Json> source;
};
using Rules = std::vector<Rule>;

struct AcceptRule {
  Selector where;
  std::string why;
};

// It stays the same while the envelope is widened.
std::string envelope_name(const std::string& at, const std::string& event, Envelope::Kind aspect,
                          const std::string& part);

// Rules that ordeal learned, or that a story holds and that were checked when it was loaded.
Rules rules_from_json(const Json& list);

}  // namespace ordeal
