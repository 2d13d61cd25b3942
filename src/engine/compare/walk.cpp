#include "compare/walk.hpp"

#include <re2/re2.h>

#include <ranges>

#include "changes/alignment.hpp"
#include "compare/allowance.hpp"
#include "compare/deciding_parts.hpp"
#include "compare/literal.hpp"
#include "compare/matching.hpp"
#include "compare/messages.hpp"
#include "compare/pairing.hpp"
#include "compare/spellings.hpp"
#include "compare/tolerance.hpp"
#include "core/json_text.hpp"
#include "documents/body.hpp"
#include "documents/element.hpp"
#include "plan/secrets.hpp"

namespace ordeal {
namespace {

using Action = Rule::Action;
using Pair = PerSide<const Json*>;

class Walker {
 public:
  Walker(Lens& lens, const WalkOptions& options)
      : lens_(lens), options_(options), envelopes_(lens, options.clocks, options.against) {}

  void compare_observations(Pair values, const RuleCursor& rules) {
    for (const Contract contract : {Contract::interface, Contract::outcome, Contract::state, Contract::effects}) {
      const char* section = contract_name(contract);
      const Pair parts = at_key(values, section);
      if (parts.old_side == nullptr || (parts.new_side == nullptr && !options_.is_expect())) continue;
      const Descent descent(*this, section);
      section_ = contract;
      compare_or_report_absence(parts, contract == Contract::interface ? rules.at_interface() : rules.at_key(section));
    }
  }

  std::vector<Difference> differences;

 private:
  struct Crumb {
    std::string_view key;
    std::optional<size_t> index;
  };
  struct Descent {
    Descent(Walker& owner, std::string_view key) : walker(owner) { walker.trail_.push_back({key, {}}); }
    Descent(Walker& owner, size_t index) : walker(owner) { walker.trail_.push_back({{}, index}); }
    Descent(const Descent&) = delete;
    Descent& operator=(const Descent&) = delete;
    ~Descent() { walker.trail_.pop_back(); }
    Walker& walker;
  };

  static Pair at_key(Pair values, std::string_view key) {
    return {member(*values.old_side, key), member(*values.new_side, key)};
  }
  bool is_full() const { return found_ >= options_.limit; }

  bool is_looked_past() const { return options_.past != nullptr && options_.past->contains(path()); }

  bool takes_notes() const { return options_.deviations != nullptr && !on_trial_; }
  bool notes_everything() const { return takes_notes() && options_.against == Against::another_run; }

  void report(Pair values, const RuleCursor& rules, const std::string& outside = {}) {
    const bool asks = notes_everything() || rules.find(Action::varies) != nullptr;
    Allowance allowance = asks ? envelopes_.of_values(values, rules, commit_) : Allowance();
    if (take(allowance) || found_++ >= options_.limit || on_trial_) return;
    Difference& difference = differences.emplace_back(describe(values, rules));
    difference.outside = outside.empty() ? allowance.why_not : outside;
    difference.cannot_be_judged = allowance.kind == Allowance::Kind::unjudged;
  }

  // Gives whether the difference is excused.
  bool take(Allowance& allowance) {
    const bool is_within = allowance.kind == Allowance::Kind::within;
    if (takes_notes() && (allowance.kind != Allowance::Kind::none || notes_everything())) {
      for (Deviation& deviation : allowance.deviations) note(std::move(deviation));
    }
    return is_within;
  }

  void note(Deviation deviation) {
    deviation.path = path();
    options_.deviations->push_back(std::move(deviation));
  }

  // For a rule that is no envelope.
  void note_excused(const Rule& rule, Pair values) {
    if (!takes_notes() || notes_everything() ||
        (values.old_side != nullptr && values.new_side != nullptr ? same_value(*values.old_side, *values.new_side)
                                                                  : values.old_side == values.new_side))
      return;
    Deviation deviation{.rule = &rule, .is_excused = true};
    for (const Role role : both_roles) {
      if (values[role] != nullptr) deviation.values[role] = apply_masks(*values[role], lens_.masks(role));
    }
    note(std::move(deviation));
  }

  Path path() const {
    Path steps;
    for (const Crumb& crumb : trail_)
      steps.push_back(crumb.index ? PathStep(*crumb.index) : PathStep(std::string(crumb.key)));
    return steps;
  }

  Difference describe(Pair values, const RuleCursor& rules) const {
    Difference difference{.path = path()};
    for (const Role role : both_roles) {
      if (values[role] != nullptr) difference.values[role] = lens_.show(role, *values[role], rules);
    }
    auto& [old_shown, new_shown] = difference.values;
    if (!lens_.has_secrets() || !old_shown || !new_shown || !same_value(*old_shown, *new_shown)) return difference;
    for (const Role role : both_roles) difference.values[role] = lens_.show_with_spellings(role, *values[role], rules);
    return difference;
  }

  // A method that returns nothing has still been seen not to fail, so any reply counts as an outcome.
  // The keys of an interface are a part of it, whatever the rules make of their values.
  void note_compared(const Json& value) {
    const auto is_filled = [](const Json& member) { return member.is_structured() && !member.empty(); };
    const bool has_keys = section_ == Contract::interface && value.is_object() && std::ranges::any_of(value, is_filled);
    const bool is_something =
        section_ == Contract::outcome ? !value.empty() : has_keys || (value.is_primitive() && !value.is_null());
    if (is_something && options_.compared != nullptr && !on_trial_) options_.compared->add(section_);
  }

  void compare_or_report_absence(Pair values, const RuleCursor& rules) {
    if (const Rule* ignore = rules.find(Action::ignore_presence)) return note_excused(*ignore, values);
    if (values.old_side == nullptr && is_partial_) return;
    if (values.old_side != nullptr && values.new_side != nullptr) return compare(values, rules);
    if (values.old_side != nullptr || values.new_side != nullptr) report(values, rules);
  }

  void compare(Pair values, const RuleCursor& rules) {
    const Json& old_value = *values.old_side;
    const Json& new_value = *values.new_side;
    if (is_full() || (options_.is_expect() && old_value.is_string() && string_of(old_value) == ignored_label)) return;
    if (!old_value.is_array() && is_looked_past()) return;
    const bool same_type = type_name(old_value) == type_name(new_value);
    if (const Rule* ignore = rules.find(Action::ignore)) {
      return ignore->keep_type && !same_type ? report(values, {}) : note_excused(*ignore, values);
    }
    note_compared(old_value);
    if (holds_reply() && differ_decisively(values, rules)) return;
    if (holds_reply() && compare_as_file(values, rules)) return;
    const std::optional<Spelled> spelled = what_is_spelled_here();
    const auto plain = spelled ? without_spellings(*spelled, values, rules) : std::nullopt;
    compare_by_type(plain ? Pair{&plain->old_side, &plain->new_side} : values, rules);
  }

  void compare_by_type(Pair values, const RuleCursor& rules) {
    const Json& old_value = *values.old_side;
    const Json& new_value = *values.new_side;
    const bool same_type = type_name(old_value) == type_name(new_value);
    if (old_value.is_object() && same_type) return compare_objects_or_messages(values, rules);
    if (old_value.is_array() && same_type) return compare_lists(values, rules);
    if (const Rule* alias = rules.find(Action::alias); alias != nullptr && is_id(old_value) && is_id(new_value)) {
      if (alias->keep_type && !same_type && !options_.is_expect()) return report(values, {});
      // Rows that differ in nothing but their numbers could be paired in any way. Equal numbers are taken at their
      // word.
      const bool commits = commit_ || (alias->is_built_in && !on_trial_ && same_value(old_value, new_value));
      if (!lens_.aliases.pair(Lens::alias_id(old_value, *alias), Lens::alias_id(new_value, *alias), commits))
        return report(values, rules);
      note_excused(*alias, values);
    } else if (options_.is_expect() && old_value.is_string() && is_number(new_value)) {
      // A number that spells a secret was recorded as its label.
      if (!same_value(old_value, lens_.show(Role::new_side, new_value, rules))) report(values, rules);
    } else if (!same_type || !leaves_agree(old_value, new_value, rules)) {
      report(values, rules);
    }
  }

  static bool is_id(const Json& value) { return !value.is_null() && !value.is_structured(); }

  bool leaves_agree(const Json& old_value, const Json& new_value, const RuleCursor& rules) {
    const Rule* tolerance = rules.find(Action::tolerance);
    if (tolerance != nullptr && within_tolerance(old_value, new_value, *tolerance)) {
      note_excused(*tolerance, {&old_value, &new_value});
      return true;
    }
    // An `expect` may hold a long number as the nearest double.
    if (options_.is_expect() && old_value.is_number_float()) return to_double(old_value) == to_double(new_value);
    if (!old_value.is_string()) return same_value(old_value, new_value);
    const std::string& old_text = string_of(old_value);
    if (old_text == string_of(new_value) && find_id(old_text).empty()) return true;
    const Lens::Text new_read = lens_.read_text(Role::new_side, string_of(new_value), rules);
    if (texts_agree(lens_.read_text(Role::old_side, old_text, rules), new_read)) {
      rules.for_each(Action::replace, [&](const Rule& rule) {
        if (RE2::PartialMatch(old_text, *rule.regex) || RE2::PartialMatch(string_of(new_value), *rule.regex))
          note_excused(rule, {&old_value, &new_value});
      });
      return true;
    }
    // A recorded `expect` has been rewritten once already.
    if (options_.is_expect()) return texts_agree(lens_.read_text(Role::old_side, old_text, {}), new_read);
    // Rules are learned from what is shown, and stored, so they hold labels where the text has secrets.
    return lens_.has_secrets() && rules.find(Action::replace) != nullptr &&
           texts_agree(lens_.read_with_spellings(Role::old_side, old_text, rules),
                       lens_.read_with_spellings(Role::new_side, string_of(new_value), rules));
  }

  bool texts_agree(const Lens::Text& old_text, const Lens::Text& new_text) {
    return old_text.skeleton == new_text.skeleton && pair_ids(old_text.ids, new_text.ids);
  }

  bool pair_ids(const std::vector<std::string>& old_ids, const std::vector<std::string>& new_ids) {
    return std::ranges::equal(old_ids, new_ids, [&](const std::string& mine, const std::string& theirs) {
      const bool is_news =
          takes_notes() && mine != theirs && !lens_.aliases.is_paired(Role::old_side, mine) && find_id(mine) == mine;
      if (!lens_.aliases.pair(mine, theirs, commit_)) return false;
      if (is_news) note({.values = {Json(mine), Json(theirs)}, .is_excused = true, .is_uuid = true});
      return true;
    });
  }

  // The outcome, the interface, or one probe's value.
  bool holds_reply() const {
    const bool grouped = trail_.front().key == "state" || trail_.front().key == "effects";
    return trail_.size() == (grouped ? 2 : 1);
  }

  void compare_part(Pair holders, const RuleCursor& rules, std::span<const PathStep> part) {
    if (part.empty()) return compare_or_report_absence(holders, rules);
    const auto& key = std::get<std::string>(part.front());
    const Descent descent(*this, key);
    compare_part(at_key(holders, key), rules.at_key(key), part.subspan(1));
  }

  // Gives whether nothing else in the replies is to be compared.
  bool differ_decisively(Pair replies, const RuleCursor& rules) {
    const size_t before = differences.size();
    const size_t noted_before = takes_notes() ? options_.deviations->size() : 0;
    const DecidingParts parts = deciding_parts(replies, rules, {section_ == Contract::outcome, options_.is_expect()});
    for (const Path& part : parts.in_order) {
      if (differences.size() == before) compare_part(replies, rules, part);
    }
    if (differences.size() == before) return parts.are_all;
    if (takes_notes()) options_.deviations->resize(noted_before);
    judge_kinds(replies, rules);
    return true;
  }

  // The latest difference is the decisive one.
  void judge_kinds(Pair replies, const RuleCursor& rules) {
    Difference& difference = differences.back();
    difference.decisive = true;
    PerSide<std::string> masked;
    for (const Role role : both_roles) {
      difference.kinds[role] = written_kind(*replies[role]);
      masked[role] = mask_kind(difference.kinds[role], lens_.plan().secrets);
    }
    Allowance allowance = envelopes_.of_kinds(masked, rules, commit_);
    difference.outside = allowance.why_not;
    if (!take(allowance)) return;
    differences.pop_back();
    --found_;
  }

  std::optional<Spelled> what_is_spelled_here() const {
    const bool is_at_headers = trail_.back().key == "headers";
    const bool is_grouped = section_ == Contract::state || section_ == Contract::effects;
    if (is_at_headers && trail_.size() == (is_grouped ? 3 : 2)) return Spelled::reply_headers;
    if (section_ != Contract::effects || trail_.size() < 2 || trail_.size() > 4) return std::nullopt;
    const auto link = std::ranges::find(lens_.plan().links, trail_[1].key, &Link::name);
    if (link == lens_.plan().links.end() || link->record == Link::Record::nothing) return std::nullopt;
    if (link->protocol == Link::Protocol::http && is_at_headers) return Spelled::call_headers;
    if (link->protocol != Link::Protocol::resp || trail_.size() == 4) return std::nullopt;
    return trail_.size() == 2 ? Spelled::resp_calls : Spelled::resp_call;
  }

  // A walker whose findings are only counted.
  Walker on_trial() const {
    Walker trial(lens_, options_);
    trial.trail_ = trail_;
    trial.section_ = section_;
    trial.is_partial_ = is_partial_;
    trial.is_in_markup_ = is_in_markup_;
    trial.on_trial_ = true;
    trial.commit_ = false;
    return trial;
  }

  // What is there is a service's own, whatever its keys.
  bool is_in_a_body() const {
    const bool is_grouped = section_ == Contract::state || section_ == Contract::effects;
    return std::ranges::any_of(trail_ | std::views::drop(is_grouped ? 2 : 1),
                               [](const Crumb& crumb) { return crumb.key == "body" || crumb.key == "document"; });
  }

  void compare_objects_or_messages(Pair objects, const RuleCursor& rules) {
    if ((format_of_message(*objects.old_side) || (!options_.is_expect() && format_of_message(*objects.new_side))) &&
        !is_in_a_body()) {
      const size_t before = differences.size();
      const bool by_document = compare_messages(objects, rules);
      const Descent descent(*this, "body");
      if (by_document) add_text_twins(before, at_key(objects, "body"), rules.at_key("body"));
      return;
    }
    const auto decoded =
        options_.is_expect() ? with_expected_body_decoded(*objects.old_side, *objects.new_side) : std::nullopt;
    compare_objects({decoded ? &*decoded : objects.old_side, objects.new_side}, rules);
  }

  // Gives whether it was their documents that were compared.
  bool compare_messages(Pair messages, const RuleCursor& rules) {
    const Pair bodies = at_key(messages, "body");
    bool texts_agree = false;
    if (bodies.old_side != nullptr && bodies.new_side != nullptr) {
      Walker trial = on_trial();
      const Descent descent(trial, "body");
      trial.compare(bodies, rules.at_key("body"));
      texts_agree = trial.found_ == 0;
    }
    const MessagesToCompare chosen = choose_what_to_compare(messages, rules, lens_, texts_agree);
    const bool was_in_markup = std::exchange(is_in_markup_, chosen.by_document && is_markup(*chosen.by_document));
    compare_objects({&chosen.values.old_side, &chosen.values.new_side}, rules, bodies.old_side != nullptr);
    is_in_markup_ = was_in_markup;
    return chosen.by_document.has_value();
  }

  bool compare_as_file(Pair texts, const RuleCursor& rules) {
    if (options_.is_expect() || rules.find(Action::literal) != nullptr || rules.find(Action::alias) != nullptr)
      return false;
    if (texts.old_side->is_array() || texts.old_side->size() > 1 || same_value(*texts.old_side, *texts.new_side))
      return false;
    const auto messages = as_file_messages(lens_.plan(), path(), texts);
    if (!messages) return false;
    const size_t before = differences.size();
    compare_messages({&messages->old_side, &messages->new_side}, rules);
    add_text_twins(before, texts, rules);
    return true;
  }

  // For the differences from `first` on that lie in a body, in whatever form.
  void add_text_twins(size_t first, Pair texts, const RuleCursor& rules) {
    if (texts.old_side == nullptr || texts.new_side == nullptr) return;
    const size_t depth = trail_.size() - (holds_reply() ? 0 : 1);
    std::shared_ptr<const Difference> twin;
    for (Difference& difference : std::span(differences).subspan(first)) {
      const PathStep& part = difference.path.at(depth);
      if (part != PathStep("document") && part != PathStep("quirks") && part != PathStep("body")) continue;
      if (!twin) twin = std::make_shared<Difference>(describe(texts, rules));
      difference.as_text = twin;
    }
  }

  void compare_members(Pair values, const std::string& key, const RuleCursor& rules) {
    if (!is_in_markup_ || key != order_key) return compare_or_report_absence(values, rules);
    if (values.old_side == nullptr || values.new_side == nullptr) return;
    const PerSide<Json> orders = shared_order(values);
    if (same_value(orders.old_side, orders.new_side)) return;
    // One difference, however many elements have moved.
    Walker trial = on_trial();
    trial.compare_or_report_absence({&orders.old_side, &orders.new_side}, rules);
    if (trial.found_ > 0) report({&orders.old_side, &orders.new_side}, rules);
  }

  // With `stands_for_text`, an `expect` was recorded with its body, and so holds all of its document and its quirks.
  void compare_objects(Pair objects, const RuleCursor& rules, bool stands_for_text = false) {
    if (objects.old_side->size() == 1 && at_key(objects, "$base64").old_side != nullptr) {
      const Json old_bytes = lens_.canonical(Role::old_side, *objects.old_side, rules);
      if (!same_value(old_bytes, lens_.canonical(Role::new_side, *objects.new_side, rules))) report(objects, rules);
      return;
    }
    const std::vector<Member> old_members = sorted_members(lens_, Role::old_side, *objects.old_side, rules);
    const std::vector<Member> new_members = sorted_members(lens_, Role::new_side, *objects.new_side, rules);
    const Rule* additive = rules.find(Action::additive);
    const Rule* keys = takes_notes() ? rules.find_envelope(Envelope::Kind::keys) : nullptr;
    auto old_at = old_members.begin();
    auto new_at = new_members.begin();
    while ((old_at != old_members.end() || new_at != new_members.end()) && !is_full()) {
      const int order = old_at == old_members.end()   ? 1
                        : new_at == new_members.end() ? -1
                                                      : old_at->compared_key().compare(new_at->compared_key());
      const Member& entry = order <= 0 ? *old_at : *new_at;
      if (order == 0 && keys != nullptr && *old_at->key != *new_at->key && keys->envelope->fits_token(*old_at->key))
        note({Envelope::Kind::keys, {}, {Json(*old_at->key), Json(*new_at->key)}, {}, keys, true});
      const bool is_masked =
          lens_.has_secrets() && (entry.key_ids.empty() || rules.find_envelope(Envelope::Kind::keys) == nullptr);
      const std::string masked_key =
          is_masked ? lens_.show_key(order <= 0 ? Role::old_side : Role::new_side, *entry.key) : "";
      const Descent descent(*this, is_masked ? masked_key : entry.compared_key());
      const bool was_committing = commit_;
      if (order == 0 && !entry.key_ids.empty()) {
        commit_ = commit_ && !old_at->has_twin;
        pair_ids(old_at->key_ids, new_at->key_ids);
      }
      const bool is_whole = stands_for_text && (*entry.key == "document" || *entry.key == "quirks");
      const bool was_partial = std::exchange(is_partial_, is_partial_ && !is_whole);
      if (order > 0 && additive != nullptr) {
        note_excused(*additive, {nullptr, new_at->value});
      } else {
        compare_members({order <= 0 ? old_at->value : nullptr, order >= 0 ? new_at->value : nullptr}, *entry.key,
                        rules.at_key(*entry.key));
      }
      is_partial_ = was_partial;
      commit_ = was_committing;
      if (order <= 0) ++old_at;
      if (order >= 0) ++new_at;
    }
  }

  void compare_lists(Pair lists, const RuleCursor& rules) {
    Allowance background;
    const auto rest = envelopes_.without_background(lists, rules, background);
    if (rest) {
      background.kind = Allowance::Kind::within;
      take(background);
      lists = {&rest->old_side, &rest->new_side};
    }
    const auto counted_size = [&](const Json& list) {
      size_t size = list.size();
      while (size > 0 && rules.at_index(size - 1).find(Action::ignore_presence) != nullptr) --size;
      return size;
    };
    const size_t size = counted_size(*lists.old_side);
    if (const PerSide sizes{size, counted_size(*lists.new_side)}; size != sizes.new_side)
      return is_looked_past() ? compare_shared_items(lists, rules, sizes) : report(lists, rules, background.why_not);
    // Where the length is chance, so is which items there are, also if the lengths happen to be equal.
    if (rules.find_envelope(Envelope::Kind::length) != nullptr) {
      Walker trial = on_trial();
      trial.compare_equally_long(lists, rules, size);
      Allowance allowance = trial.found_ > 0 ? envelopes_.of_values(lists, rules, commit_) : Allowance();
      if (take(allowance)) return;
    }
    compare_equally_long(lists, rules, size);
  }

  void compare_equally_long(Pair lists, const RuleCursor& rules, size_t size) {
    const Rule* unordered = rules.find(Action::unordered);
    if (unordered == nullptr) unordered = envelopes_.rule_for_order(lists, rules);
    if (unordered == nullptr || size % unordered->group != 0) return compare_items(lists, rules, {0, 0}, size);
    const size_t found_before = found_;
    compare_unordered(lists, rules, size, unordered->group);
    if (!takes_notes() || found_ > found_before) return;
    ValuePair orders;
    for (const Role role : both_roles) orders[role] = lens_.items_in_order(role, *lists[role], rules);
    if (!same_value(*orders.old_side, *orders.new_side))
      note({Envelope::Kind::order, {}, std::move(orders), {}, unordered, true});
  }

  // Each item of the shorter list against its partner in the longer.
  void compare_shared_items(Pair lists, const RuleCursor& rules, PerSide<size_t> sizes) {
    const Rule* unordered = rules.find(Action::unordered);
    if (unordered == nullptr) unordered = envelopes_.rule_for_order(lists, rules);
    const size_t group = unordered != nullptr ? unordered->group : 1;
    const auto places = [&](size_t in_shorter, size_t in_longer) {
      return sizes.old_side < sizes.new_side ? PerSide{in_shorter * group, in_longer * group}
                                             : PerSide{in_longer * group, in_shorter * group};
    };
    const auto [shorter, longer] = std::minmax(sizes.old_side, sizes.new_side);
    const auto align = unordered != nullptr ? align_in_any_order : align_in_order;
    const std::vector<size_t> partners = align(shorter / group, longer / group, [&](size_t at, size_t partner) {
      return count_differences(lists, rules, places(at, partner), group);
    });
    for (size_t at = 0; at < partners.size(); ++at) compare_items(lists, rules, places(at, partners[at]), group);
  }

  size_t count_differences(Pair lists, const RuleCursor& rules, PerSide<size_t> from, size_t count) const {
    Walker trial = on_trial();
    trial.compare_items(lists, rules, from, count);
    return trial.found_;
  }

  void compare_items(Pair lists, const RuleCursor& rules, PerSide<size_t> from, size_t count) {
    for (size_t at = 0; at < count && !is_full(); ++at) {
      const Descent descent(*this, from.old_side + at);
      compare_or_report_absence({&(*lists.old_side)[from.old_side + at], &(*lists.new_side)[from.new_side + at]},
                                rules.at_index(from.old_side + at));
    }
  }

  void compare_unordered(Pair lists, const RuleCursor& rules, size_t size, size_t group) {
    const PairedItems items = pair_items(lens_, lists, rules, size, group);
    const auto compare_at = [&](PerSide<size_t> at, bool has_twin) {
      const bool was_committing = std::exchange(commit_, commit_ && !has_twin);
      compare_items(lists, rules, at, group);
      commit_ = was_committing;
    };
    for (const PairedItems::Equal& equal : items.equal) compare_at(equal.at, equal.has_twin);
    const std::vector<size_t> partners = match_by_likeness(lists, rules, items.unmatched, group);
    for (size_t at = 0; at < partners.size(); ++at) {
      const size_t mine = items.unmatched.old_side[at];
      compare_at({mine, partners[at]}, items.noisy_twins.contains(mine));
    }
  }

  // For each of old's unmatched items, one of new's: as many as can be that agree, then the most alike.
  std::vector<size_t> match_by_likeness(Pair lists, const RuleCursor& rules, const PerSide<std::vector<size_t>>& items,
                                        size_t group) {
    const size_t count = items.old_side.size();
    if (count <= 1 || count > most_matched_by_likeness) return items.new_side;
    std::vector<std::vector<size_t>> distances(count);
    for (size_t row = 0; row < count; ++row) {
      for (const size_t candidate : items.new_side)
        distances[row].push_back(count_differences(lists, rules, {items.old_side[row], candidate}, group));
    }
    std::vector<size_t> partners = closest_matching(distances);
    for (size_t& partner : partners) partner = items.new_side[partner];
    return partners;
  }

  Lens& lens_;
  const WalkOptions& options_;
  EnvelopeCheck envelopes_;
  std::vector<Crumb> trail_;
  Contract section_ = Contract::outcome;
  size_t found_ = 0;
  bool commit_ = true;
  bool on_trial_ = false;
  bool is_partial_ = options_.is_expect();  // what the old value leaves out of an object is not compared
  bool is_in_markup_ = false;
};

}  // namespace

std::vector<Difference> find_differences(Lens& lens, const RuleCursor& rules, PerSide<const Observation*> observations,
                                         const WalkOptions& options) {
  PerSide<std::optional<Json>> spelled;
  Pair values;
  for (const Role role : both_roles) {
    // An `expect` holds text for a literal already, unless it was written by hand.
    spelled[role] =
        spell_out_literals(*observations[role], rules, options.is_expect() ? &observations.old_side->value : nullptr);
    values[role] = spelled[role] ? &*spelled[role] : &observations[role]->value;
  }
  const auto with_texts = options.is_expect() ? std::nullopt : spell_out_probes(observations, values);
  if (with_texts) values = {&with_texts->old_side, &with_texts->new_side};
  Walker walker(lens, options);
  walker.compare_observations(values, rules);
  return std::move(walker.differences);
}

Json show_observation(const Lens& lens, const RuleCursor& rules, Role role, const Observation& observation) {
  const auto spelled = spell_out_literals(observation, rules, nullptr);
  Json shown = Json::object();
  for (const auto& [section, value] : (spelled ? *spelled : observation.value).get_ref<const Json::object_t&>()) {
    const RuleCursor inner = section == "interface" ? rules.at_interface() : rules.at_key(section);
    if (inner.find(Rule::Action::ignore_presence) == nullptr)
      append_member(shown, section, lens.show(role, value, inner));
  }
  return shown;
}

}  // namespace ordeal
