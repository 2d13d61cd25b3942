#pragma once

#include <set>

#include "compare/aliases.hpp"
#include "compare/rule_cursor.hpp"
#include "core/observation.hpp"
#include "plan/plan.hpp"

namespace ordeal {

// How a story's values look after the rules: masked, rewritten, with ids as labels.
class Lens {
 public:
  // Text with its ids cut out.
  struct Text {
    std::string skeleton;
    std::vector<std::string> ids;
  };

  Lens(const Plan& plan, PerSide<Masks> masks);

  // Takes note of what the story itself sends: none of it is random, and a key that repeats it is data.
  void supply(const Json& args);
  bool is_supplied(const std::string& text) const { return supplied_.contains(text); }
  const std::set<std::string>& supplied() const { return supplied_; }

  Text read_text(Role role, std::string text, const RuleCursor& rules) const;
  // A key is an id as a whole, too, if an `alias` rule has paired it.
  Text read_key(Role role, const std::string& key) const;
  std::string show_text(Role role, const Text& text) const;
  // What an `alias` rule pairs for this value.
  static std::string alias_id(const Json& value, const Rule& rule);

  // `sorted` orders keys, so that equal values have equal text.
  Json show(Role role, const Json& value, const RuleCursor& rules, bool sorted = false) const;
  // The reverse, for a value that was picked from old's observation: labels become this side's ids.
  Json localise(Role role, const Json& shown) const;

  const Masks& masks(Role role) const { return masks_[role]; }
  Aliases aliases;

 private:
  Json show_object(Role role, const Json& object, const RuleCursor& rules, bool sorted) const;
  Json show_list(Role role, const Json& list, const RuleCursor& rules, bool sorted) const;

  const Plan* plan_;
  PerSide<Masks> masks_;
  std::set<std::string> supplied_;
  std::set<std::string> fixed_ids_;
};

}  // namespace ordeal
