#pragma once

#include "compare/rule_cursor.hpp"

namespace ordeal {

// The parts of a reply that say how a request ended: its failure, status, exit code or type of error. If one of them
// differs, the rest of the reply is bound to, and is not compared.
struct DecidingParts {
  std::vector<Path> in_order;
  bool are_all = false;  // there is nothing else to compare, even if they agree
};

struct ReplyPlace {
  bool is_outcome = false;  // else a probe's value, which may be the user's own data
  bool is_expect = false;
};

DecidingParts deciding_parts(PerSide<const Json*> replies, const RuleCursor& rules, ReplyPlace place);

// For a signature. It reads the keys, since a `view` or an `expect` may have written them and not a driver.
std::string written_kind(const Json& reply);

}  // namespace ordeal
