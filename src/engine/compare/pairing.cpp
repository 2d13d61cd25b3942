#include "compare/pairing.hpp"

#include "core/json_text.hpp"

namespace ordeal {
namespace {

struct ListItem {
  std::string order;  // equal for items that match
  size_t index = 0;
  bool has_twin = false;
};

void mark_twins(auto& sorted) {
  for (size_t at = 1; at < sorted.size(); ++at) {
    if (sorted[at - 1].order == sorted[at].order) sorted[at - 1].has_twin = sorted[at].has_twin = true;
  }
}

std::vector<ListItem> sorted_items(const Lens& lens, Role role, const Json& list, const RuleCursor& rules, size_t size,
                                   size_t group) {
  std::vector<ListItem> items;
  for (size_t at = 0; at < size; ++at) {
    if (at % group == 0) items.push_back({.index = at});
    items.back().order += to_text(lens.canonical(role, list[at], rules.at_index(at))) + '\n';
  }
  std::ranges::stable_sort(items, {}, &ListItem::order);
  mark_twins(items);
  return items;
}

}  // namespace

std::vector<Member> sorted_members(const Lens& lens, Role role, const Json& object, const RuleCursor& rules) {
  std::vector<Member> members;
  members.reserve(object.size());
  for (const auto& [key, value] : object.get_ref<const Json::object_t&>()) {
    Lens::Text read = lens.read_key(role, key, rules);
    std::string order = lens.with_labels(role, read);
    // Members whose keys are new ids can be told apart only by their values.
    if (!read.ids.empty() && order.find(unpaired_label) != std::string::npos) {
      order.append(1, '\0').append(to_text(lens.canonical(role, value, rules.at_key(key))));
    }
    members.push_back({std::move(order), &key, &value, std::move(read.ids)});
  }
  std::ranges::sort(members, {}, &Member::order);
  mark_twins(members);
  return members;
}

PairedItems pair_items(const Lens& lens, PerSide<const Json*> lists, const RuleCursor& rules, size_t size,
                       size_t group) {
  PerSide<std::vector<ListItem>> sorted;
  for (const Role role : both_roles) sorted[role] = sorted_items(lens, role, *lists[role], rules, size, group);
  const bool are_few = sorted.old_side.size() <= most_matched_by_likeness;
  PairedItems items;
  // Within a tolerance, matching equal items first could leave two that are too far apart.
  if (rules.may_reach(Rule::Action::tolerance) && are_few &&
      !std::ranges::equal(sorted.old_side, sorted.new_side, {}, &ListItem::order, &ListItem::order)) {
    for (const Role role : both_roles) {
      for (const ListItem& item : sorted[role]) items.unmatched[role].push_back(item.index);
    }
    return items;
  }
  const bool has_noise = rules.at_index(0).may_reach(Rule::Action::varies) && are_few;
  auto theirs = sorted.new_side.cbegin();
  for (const ListItem& mine : sorted.old_side) {
    while (theirs != sorted.new_side.cend() && theirs->order < mine.order)
      items.unmatched.new_side.push_back(theirs++->index);
    // Twins may differ in what envelopes let vary, and then not any two of them need agree.
    const bool is_noisy_twin = has_noise && mine.has_twin;
    if (is_noisy_twin) items.noisy_twins.insert(mine.index);
    if (theirs == sorted.new_side.cend() || theirs->order != mine.order) {
      items.unmatched.old_side.push_back(mine.index);
    } else if (is_noisy_twin) {
      items.unmatched.old_side.push_back(mine.index);
      items.unmatched.new_side.push_back(theirs++->index);
    } else {
      items.equal.push_back({{mine.index, theirs++->index}, mine.has_twin});
    }
  }
  for (; theirs != sorted.new_side.cend(); ++theirs) items.unmatched.new_side.push_back(theirs->index);
  return items;
}

}  // namespace ordeal
