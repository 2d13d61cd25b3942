#pragma once

#include "compare/lens.hpp"

// Which member of one side's object, or which item of its unordered list, is held against which of the other's.
//
// Two entries of one side are twins if nothing tells them apart but ids that have no partner yet. Twins may be matched
// either way round, so pairing their ids now could be proved wrong later.
namespace ordeal {

// Past this many, the items of an unordered list that have no equal are compared in order, not each with each.
constexpr size_t most_matched_by_likeness = 100;

struct Member {
  std::string order;  // equal for members that match
  const std::string* key = nullptr;
  const Json* value = nullptr;
  std::vector<std::string> key_ids;
  bool has_twin = false;

  // With labels for its ids.
  std::string_view compared_key() const {
    return key_ids.empty() ? order : std::string_view(order).substr(0, order.find('\0'));
  }
};

// In an order that is the same for both sides.
std::vector<Member> sorted_members(const Lens& lens, Role role, const Json& object, const RuleCursor& rules);

// Items are named by their index, and a group by that of its first item.
struct PairedItems {
  struct Equal {
    PerSide<size_t> at;
    bool has_twin = false;
  };

  std::vector<Equal> equal;
  PerSide<std::vector<size_t>> unmatched;
  // Those of old's that are left unmatched because envelopes let their twins differ.
  std::set<size_t> noisy_twins;
};

// Of the first `size` items of two unordered lists, in groups that move together.
PairedItems pair_items(const Lens& lens, PerSide<const Json*> lists, const RuleCursor& rules, size_t size,
                       size_t group);

}  // namespace ordeal
