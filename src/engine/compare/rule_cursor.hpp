#pragma once

#include <boost/container/small_vector.hpp>

#include "plan/rule.hpp"

namespace ordeal {

// The rules that apply at one place in a value, or may apply further down.
class RuleCursor {
 public:
  void add(const Rule& rule) { entries_.push_back({&rule, 0}); }

  RuleCursor at_key(std::string_view key) const {
    return advance([&](const PathPattern::Part& part) { return part.matches_key(key); });
  }
  RuleCursor at_index(size_t index) const {
    return advance([&](const PathPattern::Part& part) { return part.matches_index(index); });
  }
  // `..name` does not reach into the interface, where a name is what is being compared.
  RuleCursor at_interface() const {
    RuleCursor rooted;
    std::ranges::copy_if(entries_, std::back_inserter(rooted.entries_), [](const Entry& entry) {
      return entry.is_complete() || !entry.rule->where.at.parts.front().at_any_depth;
    });
    return rooted.at_key("interface");
  }

  // The last rule with this action that applies here; null if none does.
  const Rule* find(Rule::Action action) const {
    const Rule* found = nullptr;
    for_each(action, [&](const Rule& rule) { found = &rule; });
    return found;
  }

  const Rule* find_envelope(Envelope::Kind kind) const {
    const Rule* found = nullptr;
    for_each(Rule::Action::varies, [&](const Rule& rule) { found = rule.envelope->kind == kind ? &rule : found; });
    return found;
  }

  bool may_reach(Rule::Action action) const {
    return std::ranges::any_of(entries_, [&](const Entry& entry) { return entry.rule->action == action; });
  }

  template <typename Visit>
  void for_each(Rule::Action action, const Visit& visit) const {
    for (const Entry& entry : entries_) {
      if (entry.rule->action == action && entry.is_complete()) visit(*entry.rule);
    }
  }

 private:
  struct Entry {
    const Rule* rule;
    size_t matched;

    bool is_complete() const { return matched == rule->where.at.parts.size(); }
    bool operator==(const Entry&) const = default;
  };

  // These are about leaves, so on a list or an object they mean every leaf in it.
  static bool reaches_down(Rule::Action action) {
    return action == Rule::Action::tolerance || action == Rule::Action::replace || action == Rule::Action::alias;
  }

  template <typename Matches>
  RuleCursor advance(const Matches& matches) const {
    RuleCursor next;
    const auto keep = [&](const Entry& entry) {
      // The entries of one rule stand together.
      for (auto held = next.entries_.rbegin(); held != next.entries_.rend() && held->rule == entry.rule; ++held) {
        if (*held == entry) return;
      }
      next.entries_.push_back(entry);
    };
    for (const Entry& entry : entries_) {
      if (entry.is_complete()) {
        if (reaches_down(entry.rule->action)) keep(entry);
        continue;
      }
      const PathPattern::Part& part = entry.rule->where.at.parts[entry.matched];
      if (part.at_any_depth) keep(entry);
      if (matches(part)) keep({entry.rule, entry.matched + 1});
    }
    return next;
  }

  boost::container::small_vector<Entry, 6> entries_;
};

}  // namespace ordeal
