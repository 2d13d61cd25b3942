#pragma once

#include "core/mismatch.hpp"

namespace ordeal {

// How two lists of unequal length differ.
struct ExtraItems {
  Role side = Role::new_side;  // whose list is the longer
  std::vector<size_t> places;  // of the items in it that the other has no partner for
};

// Empty unless the mismatch is between two such lists.
std::optional<ExtraItems> extra_items_of(const Mismatch& mismatch);

// Two bugs often meet in one list of calls, as one makes too many and another none, and so share a signature. This
// tells them apart at no cost.
enum class LengthChange { not_a_list, more, fewer, emptied };
LengthChange length_change_of(const Mismatch& mismatch);

// "POST /charge" for an HTTP call, the name of a command or of a notification, or else the call itself.
Json route_of_call(const Json& call);

}  // namespace ordeal
