#pragma once

#include <set>

#include "compare/aliases.hpp"
#include "compare/rule_cursor.hpp"
#include "core/observation.hpp"
#include "plan/plan.hpp"

namespace ordeal {

// How a story's values look after the rules: a side's own addresses as labels, text rewritten, ids as labels.
//
// Secrets are masked only in what is shown. Masking before comparing would make two spellings of a secret equal, and
// a short one such as "1" would break up every id and time that holds it.
class Lens {
 public:
  enum class Purpose {
    comparing,
    expecting,  // one value is an `expect`, which holds labels for secrets, so the other is masked too
  };

  // Text with its ids cut out.
  struct Text {
    std::string skeleton;
    std::vector<std::string> ids;
  };

  Lens(const Plan& plan, PerSide<Masks> masks, Purpose purpose = Purpose::comparing);

  // Takes note of what the story itself sends: none of it is random, and a key that repeats it is data.
  void supply(const Json& args);
  bool is_supplied(const std::string& text) const { return supplied_.contains(text); }
  const std::set<std::string>& supplied() const { return supplied_; }

  // A UUID that is compared as it is.
  void fix_id(std::string uuid) { fixed_ids_.insert(std::move(uuid)); }

  // For comparing.
  Text read_text(Role role, std::string text, const RuleCursor& rules) const;
  // With a label for each spelling of a secret, for a `replace` rule that was written against labels.
  Text read_with_spellings(Role role, std::string text, const RuleCursor& rules) const;
  // A key is an id as a whole, too, if an `alias` rule has paired it.
  // So is one that fits the object's envelope for keys.
  Text read_key(Role role, const std::string& key, const RuleCursor& of_object) const;
  // Short secrets stay as they are here, since they would break up tokens and times. Each id is "<id>".
  Text read_for_envelope(Role role, std::string text, const RuleCursor& rules) const;
  // For one part of such a text, which may be written into a rule. A short secret is masked where it is a whole word.
  Json mask_for_envelope(const Json& value) const;
  Json show_for_envelope(Role role, const Json& value, const RuleCursor& rules) const;
  std::string with_labels(Role role, const Text& text) const;
  // What an `alias` rule pairs for this value.
  static std::string alias_id(const Json& value, const Rule& rule);
  // With keys in order and without what envelopes let vary, so that equal values have equal text.
  Json canonical(Role role, const Json& value, const RuleCursor& rules) const;
  // The same of each item of a list, in the list's own order.
  Json items_in_order(Role role, const Json& list, const RuleCursor& rules) const;

  // For showing.
  bool has_secrets() const { return !long_secrets_.empty() || !short_secrets_.empty(); }
  Json show(Role role, const Json& value, const RuleCursor& rules) const;
  Json show_without_noise(Role role, const Json& value, const RuleCursor& rules) const;
  std::string show_key(Role role, const std::string& key) const;
  // For two values that differ only in how they spell a secret.
  Json show_with_spellings(Role role, const Json& value, const RuleCursor& rules) const;
  // The reverse of `show`, for a value that was picked from old's observation: labels become this side's ids.
  Json localise(Role role, const Json& shown) const;

  const Plan& plan() const { return *plan_; }
  const Masks& masks(Role role) const { return masks_[role]; }

  Aliases aliases;
  bool has_forked = false;  // see Deviation

 private:
  enum class Secrets { kept, masked, spelled };
  struct Form {
    Secrets secrets;
    bool sorted = false;
    bool hides_noise = false;
  };

  Secrets secrets_when_comparing() const { return purpose_ == Purpose::expecting ? Secrets::masked : Secrets::kept; }
  Text read(Role role, std::string text, const RuleCursor& rules, Secrets secrets) const;
  Text read_key(Role role, const std::string& key, const RuleCursor& of_object, Secrets secrets) const;
  Json render_noise(Role role, const Json& value, const RuleCursor& rules, Form form) const;
  Json render(Role role, const Json& value, const RuleCursor& rules, Form form) const;
  Json render_object(Role role, const Json& object, const RuleCursor& rules, Form form) const;
  Json render_message(Role role, const Json& message, const RuleCursor& rules, Form form) const;
  Json render_list(Role role, const Json& list, const RuleCursor& rules, Form form) const;
  Json mask_whole(const Json& value, Secrets secrets) const;

  const Plan* plan_;
  Purpose purpose_;
  PerSide<Masks> masks_;
  // Long ones are masked before the rules, which might otherwise leave a part of one unrecognised. Short ones are
  // masked once the ids are out of the way.
  Masks long_secrets_;
  Masks spelled_secrets_;  // the long ones again, each spelling with its own label
  Masks short_secrets_;
  std::set<std::string> supplied_;
  std::set<std::string> fixed_ids_;
};

}  // namespace ordeal
