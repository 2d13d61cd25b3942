#pragma once

#include <memory>
#include <string>
#include <vector>

#include "core/duration.hpp"
#include "core/json.hpp"
#include "core/outcome.hpp"
#include "core/overlap.hpp"
#include "core/path.hpp"

namespace ordeal {

struct Rule;
// Rules that come with a value, because its source knows what it means: a database says which columns are ids.
using SourceRules = std::shared_ptr<const std::vector<Rule>>;

// The text that a parsed value came from, kept for `literal` rules.
struct RawJson {
  Path at;
  std::string text;
  std::string under;  // if not empty, the value is this member of the text
};

// What one request, probe or fault gave.
struct Reply {
  Json value = Json::object();  // what is compared
  Outcome outcome;
  std::optional<RawJson> raw;  // its path starts at the value
  std::string explanation;     // of a failure, for the side's log
  std::vector<Json> requests;  // that an operation sent
  SourceRules rules;
  std::vector<MadeCall> own_calls;

  static Reply failed(Failure failure, std::string explanation = {});
  // {"exit": N} alone, for a command whose output does not count.
  static Reply of_exit(int exit);
  // {"error": {"type", "message"}}
  static Reply of_error(Json type, Json message);
};

// What one side showed after one event.
struct Observation {
  Json value = Json::object();  // {outcome, state, effects}, or {interface}
  std::vector<RawJson> raw;
  std::vector<std::pair<Path, SourceRules>> rules;  // with the probe that brought them
  // Not compared. They guide the search: the outcome before any view, and every call made on a link.
  Outcome outcome;
  std::vector<std::string> calls;  // the link, a newline, the route
  // Not compared either: what an operation sent, and how long its reply took.
  std::vector<Json> requests;
  Duration took{};
  // Only in a plan with overlaps or sweeps: the calls that the operation itself has made.
  std::vector<MadeCall> own_calls;
  Interleaving interleaving;  // of an overlap
};

// How a value that a rule ignores is shown.
constexpr std::string_view ignored_label = "<ignored>";

// Text that belongs to one side or must stay secret, and what stands in for it.
struct Mask {
  std::string text;
  std::string label;
  std::string spelling;  // for a secret that is not written as it is: how it is written
};
using Masks = std::vector<Mask>;

std::string apply_masks(std::string text, const Masks& masks);
Json apply_masks(const Json& value, const Masks& masks);

}  // namespace ordeal
