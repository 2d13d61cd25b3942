#pragma once

#include "core/finding.hpp"

namespace ordeal {

// Gives each finding its `group`, which is "g" and the id of the one with the shortest story. That one is also moved in
// front of the others of its group. Findings that have one group already stay together.
void group_by_cause(std::vector<Finding>& findings);

// Release 0.2 stored a path as the `group`, which says nothing of a cause.
inline bool names_cause(const std::string& group) { return group.starts_with('g'); }
inline std::string group_id(const Finding& finding) {
  return names_cause(finding.group) ? finding.group : "g" + finding.id;
}

// Whether it would join the group of one of these.
bool has_known_cause(const Finding& finding, const std::vector<Finding>& findings);

// The findings of one group, the leader first.
using Cause = std::vector<const Finding*>;

// In the order to read them: the gravest first, and then always the one that is most unlike all before it.
std::vector<Cause> causes_in(const std::vector<Finding>& findings);

// How many stories have shown it. One story may show several of its findings, so this is the most that any has.
size_t times_seen(const Cause& cause);

}  // namespace ordeal
