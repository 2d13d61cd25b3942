#pragma once

#include <string>
#include <vector>

#include "core/json.hpp"
#include "core/path.hpp"

namespace ordeal {

// Why there was no reply.
enum class Failure { timeout, reset, malformed, exited, down, start };

// The text that a parsed value came from, kept for `literal` rules.
struct RawJson {
  Path at;
  std::string text;
  std::string under;  // if not empty, the value is this member of the text
};

// What one request or probe gave.
struct Reply {
  Json outcome = Json::object();
  std::optional<RawJson> raw;  // its path starts at the outcome
  std::string explanation;     // of a failure, for the side's log

  static Reply failed(Failure failure, std::string explanation = {});
};

bool is_failure(const Json& outcome);
// A status below 400, no error, or exit 0.
bool is_success(const Json& outcome);
// An outcome in a word or two: "200", "timeout", "exit 1", "WRONGTYPE", "ok".
std::string outcome_kind(const Json& outcome);

// What one side showed after one event.
struct Observation {
  Json value = Json::object();  // {outcome, state, effects}, or {interface}
  std::vector<RawJson> raw;
  // Not compared. They guide the search: the outcome before any view, and every call made on a link.
  std::string kind;
  bool succeeded = false;
  std::vector<std::string> calls;  // the link, a newline, the route
};

// How a value that a rule ignores is shown.
constexpr std::string_view ignored_label = "<ignored>";

// Text that belongs to one side or must stay secret, and what stands in for it.
struct Mask {
  std::string text;
  std::string label;
};
using Masks = std::vector<Mask>;

std::string apply_masks(std::string text, const Masks& masks);
Json apply_masks(const Json& value, const Masks& masks);

}  // namespace ordeal
