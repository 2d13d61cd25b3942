#pragma once

#include <variant>

#include "core/result.hpp"

// What can become of a mismatch that was seen. Each gets exactly one of these.
namespace ordeal {

struct Confirmed {
  Finding finding;
};

// It is a finding that is reported already. The id is empty for one that a story names only by its signature.
struct DuplicateOf {
  std::string id;
};

// It is intended. `why` tells apart two of the plan's rules that have the same `at`.
struct Accepted {
  std::string id;
  std::string why;
};

// It follows from a known difference that had changed a value in state.
struct Consequence {};

// A rule that was learned from old covers it.
struct ExcusedByRule {};

// Old differs from itself there in a way that no envelope describes, so that place could not be judged.
struct Noise {
  Mismatch place;
};

// Fresh processes never showed it again.
struct NotReproduced {
  Finding finding;
};

// It is an earlier run's finding, and its story no longer shows it.
struct Fixed {
  Replayed row;
};

struct NotJudged {
  std::string why;
  bool is_too_rare = false;  // old may do the same now and then, and has not been seen to yet
};

using Fate =
    std::variant<Confirmed, DuplicateOf, Accepted, Consequence, ExcusedByRule, Noise, NotReproduced, Fixed, NotJudged>;

// As a result counts them, in the order of the variant.
constexpr std::array<const char*, std::variant_size_v<Fate>> fate_names{
    "confirmed", "duplicate",      "accepted", "consequence", "excused_by_rule",
    "noise",     "not_reproduced", "fixed",    "not_judged"};

}  // namespace ordeal
