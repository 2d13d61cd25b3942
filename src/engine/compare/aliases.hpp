#pragma once

#include <functional>
#include <string>
#include <unordered_map>
#include <vector>

#include "core/json.hpp"
#include "core/role.hpp"

namespace ordeal {

// How an id that has no partner yet is shown. One that has is "<id 3>".
constexpr std::string_view unpaired_label = "<new id>";

// Where `text` holds a random (version 4 or 7) UUID, or a label, at or after `from`. Empty if nowhere.
std::string_view find_id(std::string_view text, size_t from = 0);

// Ids that may differ between the sides, but pair one to one through a story.
class Aliases {
 public:
  // False if either already has another partner. With `commit`, two unpaired ids become partners.
  bool pair(const std::string& old_id, const std::string& new_id, bool commit);
  bool is_paired(Role role, const std::string& id) const { return numbers_[role].contains(id); }
  std::string label(Role role, const std::string& id) const;
  std::vector<std::string> labels() const;
  // The id that has this label on that side; null if none has.
  const std::string* id_for(Role role, std::string_view label) const;

  size_t size() const { return ids_.old_side.size(); }
  // As they were when there were only so many pairs.
  Aliases earliest(size_t count) const;

 private:
  PerSide<std::unordered_map<std::string, size_t>> numbers_;
  PerSide<std::vector<std::string>> ids_;
};

}  // namespace ordeal
