#pragma once

#include <string>
#include <vector>

#include "core/json.hpp"

namespace ordeal {

// One key of a plan that is being written, with what a person should know about it.
struct DraftEntry {
  std::string key;
  Json value;
  std::string comment;
  std::vector<DraftEntry> members;  // in place of `value`, when they have comments of their own
  bool suggested = false;           // written commented out
};
using Draft = std::vector<DraftEntry>;

// Any text is safe in a comment. A suggestion stays valid once uncommented if a real entry follows it.
std::string draft_to_json(const std::string& heading, const Draft& draft);
std::string draft_to_yaml(const std::string& heading, const Draft& draft);

}  // namespace ordeal
