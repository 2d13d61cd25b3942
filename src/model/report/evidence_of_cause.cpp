#include "report/evidence_of_cause.hpp"

#include <re2/re2.h>

#include <cmath>

#include "core/json_text.hpp"
#include "core/outcome.hpp"
#include "report/wording.hpp"

namespace ordeal {
namespace {

// Which way a value has more in it on new, be it a key or an item. 0 for any other change.
int growth_of(const Mismatch& mismatch) {
  if (!mismatch.values.old_side || !mismatch.values.new_side) return mismatch.values.new_side ? 1 : -1;
  const LengthChange change = length_change_of(mismatch);
  return change == LengthChange::not_a_list ? 0 : change == LengthChange::more ? 1 : -1;
}

// The whole of a reply is a place that any two operations have in common.
bool is_whole_reply(const Mismatch& mismatch) {
  return mismatch.observed_in() == Contract::outcome && mismatch.path.size() <= 2;
}

// What that side said, less what is particular to the story.
std::string wording_of(const Finding& finding, Role role) {
  static const RE2 particular(R"(<id \d+>|\d+)");
  if (finding.steps.empty()) return {};
  Json outcome = member_or_null(finding.steps.back().observations[role], "outcome");
  if (const auto lane = finding.mismatch.lane; lane && outcome.is_array()) outcome = Json(outcome[*lane]);
  if (outcome.is_object()) outcome.erase("headers");
  std::string text = to_text(outcome);
  RE2::GlobalReplace(&text, particular, "");
  return text;
}

// The places, at its last event, of ids which say that its difference is between two different things.
std::set<std::string> wrong_ids_around(const Finding& finding) {
  std::set<std::string> places;
  const auto consider = [&](const Mismatch& id) {
    if (lies_in_other_thing(finding.mismatch, id)) places.insert(id.general_path);
  };
  consider(finding.mismatch);
  std::ranges::for_each(finding.also, consider);
  std::ranges::for_each(finding.steps.back().passed, consider, &PassedDifference::mismatch);
  return places;
}

}  // namespace

const char* describe_evidence(Evidence evidence) {
  constexpr std::array texts{"the same minimal story",
                             "the same change in a longer story",
                             "another thing is shown in the same place",
                             "the same difference after the same fault",
                             "the same change in another operation",
                             "the same answer to the same kind of mutation",
                             "the same amount after the same operations",
                             "the same difference with another fault",
                             "the same fault ends a longer story",
                             "its story needs that difference first",
                             ""};
  return texts.at(static_cast<size_t>(evidence));
}

FindingTraits::FindingTraits(const Finding& finding)
    : finding_(&finding), change_(finding.mismatch, {}, finding.varies) {
  if (finding.mismatch.blames_mutation()) mutation_ = Mutation::of_event(finding.mismatch.event);
  for (const ShownStep& step : finding.steps) {
    if (step.step == 0) continue;
    if (finding.minimal) story_ += to_text(step.event);
    const Json* name = member(step.event, "op");
    if (name != nullptr && &step != &finding.steps.back()) operations_.insert(to_plain_text(*name));
  }
  if (story_.empty()) return;
  story_ += to_text(finding.vars);
  wrong_ids_ = wrong_ids_around(finding);
}

Evidence FindingTraits::evidence_with(const FindingTraits& shorter, const std::vector<FindingTraits>& all) const {
  if (!mismatch().side.empty() || !shorter.mismatch().side.empty()) return Evidence::none;
  if (finding_->is_race != shorter.finding_->is_race) return Evidence::none;
  if (finding_->faults != shorter.finding_->faults) {
    if (differs_in_fault_alone(shorter) || stays_silent_like(shorter) || shorter.stays_silent_like(*this))
      return Evidence::other_fault;
    return shorter.finding_->faults.empty() && carries_gap_of(shorter) ? Evidence::walks_past : Evidence::none;
  }
  const bool has_fault = !finding_->faults.empty();
  if (shares_story(shorter, all)) return Evidence::same_story;
  if (shares_place(shorter)) return Evidence::same_place;
  if (shares_wrong_thing(shorter)) return Evidence::same_wrong_thing;
  if (has_fault && shares_symptom(shorter)) return Evidence::same_fault;
  if (shares_change(shorter)) return Evidence::same_change;
  if (shares_mutation(shorter)) return Evidence::same_mutation;
  if (shares_gap(shorter)) return Evidence::same_gap;
  if (has_fault && shares_restart(shorter)) return Evidence::same_restart;
  return !has_fault && (needs_argument_of(shorter) || carries_gap_of(shorter)) ? Evidence::walks_past : Evidence::none;
}

// Whether its last event has a difference like that one, be it its own, beside it, or known.
bool FindingTraits::shows_too(const Mismatch& other) const {
  const auto is_there = [&](const Mismatch& own) {
    return own.general_path == other.general_path && own.signature.kinds() == other.signature.kinds();
  };
  const auto is_like = [&](const Mismatch& own) {
    return is_there(own) && length_change_of(own) == length_change_of(other);
  };
  return is_like(mismatch()) || std::ranges::any_of(finding_->also, is_like) ||
         (!finding_->steps.empty() &&
          std::ranges::any_of(finding_->steps.back().passed, is_there, &PassedDifference::mismatch));
}

// A status is what any failure comes to, so it counts only with another difference beside it.
bool FindingTraits::shares_symptom(const FindingTraits& other) const {
  const Mismatch& own = mismatch();
  if (!own.event.contains("op")) return false;
  if (own.general_path != other.mismatch().general_path) return shows_too(other.mismatch()) || other.shows_too(own);
  if (!shows_too(other.mismatch())) return false;
  if (!own.decisive) return length_change_of(own) != LengthChange::not_a_list || has_like_change(other);
  return std::ranges::any_of(finding_->also, std::bind_front(&FindingTraits::shows_too, &other));
}

bool FindingTraits::holds_operations_of(const FindingTraits& other) const {
  return std::ranges::includes(operations_, other.operations_);
}

bool FindingTraits::has_like_change(const FindingTraits& other) const {
  const auto gap = gap_of(mismatch());
  const auto others = gap_of(other.mismatch());
  if (gap && others && (*gap < 0) != (*others < 0)) return false;
  return change_.covers(other.mismatch()) && other.change_.covers(mismatch());
}

// A status is only a number, so the side that refuses has to do so in the same words.
bool FindingTraits::has_like_refusal(const FindingTraits& other) const {
  const PerSide<std::string> kinds = mismatch().signature.outcome_kinds();
  const Role refusing = is_success_kind(kinds.new_side) ? Role::old_side : Role::new_side;
  return kinds[refusing] == other.mismatch().signature.outcome_kinds()[refusing] &&
         wording_of(*finding_, refusing) == wording_of(*other.finding_, refusing);
}

// A header that every reply has gained shows in the minimal story of any bug.
bool FindingTraits::is_seen_without(const FindingTraits& other, const std::vector<FindingTraits>& all) const {
  return std::ranges::any_of(all, [&](const FindingTraits& third) {
    return third.event() != event() && third.finding_->length <= finding_->length && shares_change(third) &&
           !third.shows_too(other.mismatch()) && !third.shares_gap(other);
  });
}

bool FindingTraits::shares_story(const FindingTraits& other, const std::vector<FindingTraits>& all) const {
  return !story_.empty() && story_ == other.story_ && !is_seen_without(other, all) &&
         !other.is_seen_without(*this, all);
}

bool FindingTraits::shares_place(const FindingTraits& shorter) const {
  const Mismatch& other = shorter.mismatch();
  if (event() != shorter.event() || mismatch().general_path != other.general_path || !holds_operations_of(shorter))
    return false;
  if (mismatch().decisive || other.decisive) return mismatch().decisive == other.decisive && has_like_refusal(shorter);
  // A list that is left out while it is empty is added at first, and longer later.
  const bool is_list_from_nothing = change_.kind() != shorter.change_.kind() && growth_of(other) != 0;
  return is_list_from_nothing ? growth_of(mismatch()) == growth_of(other) : has_like_change(shorter);
}

// A page that shows the wrong row differs in every field. The minimal story of a bug in one field has no wrong row.
bool FindingTraits::shares_wrong_thing(const FindingTraits& other) const {
  return event() == other.event() && operations_ == other.operations_ &&
         std::ranges::find_first_of(wrong_ids_, other.wrong_ids_) != wrong_ids_.end();
}

bool FindingTraits::shares_change(const FindingTraits& other) const {
  using Kind = Change::Kind;
  const Mismatch& own = mismatch();
  const Mismatch& theirs = other.mismatch();
  if (own.path.empty() || theirs.path.empty() || own.signature == theirs.signature || !has_like_change(other))
    return false;
  const bool has_same_name =
      own.path.back() == theirs.path.back() && std::holds_alternative<std::string>(own.path.back());
  if (own.general_path != theirs.general_path && (!has_same_name || own.decisive)) return false;
  // Any two checks that one side lacks give the same pair of statuses.
  if (own.decisive && (mutation_ || other.mutation_)) return false;
  if (own.decisive)
    return !is_breakdown_kind(own.signature.outcome_kinds().new_side) &&
           (own.is_status_within_class() || has_like_refusal(other));
  const bool says_little = change_.kind() == Kind::last_digit || change_.kind() == Kind::items ||
                           change_.kind() == Kind::retyped ||
                           (own.values.old_side && own.values.old_side->is_boolean());
  return !says_little || !is_whole_reply(own);
}

// A framework gives one answer to all requests of a kind, where the other side goes on to answer in many ways. But a
// bound or a required field is written by hand each time, and so is whatever breaks down.
bool FindingTraits::shares_mutation(const FindingTraits& other) const {
  using Kind = Mutation::Kind;
  const auto family_of = [](const Mutation& mutation) {
    return mutation.kind == Kind::null         ? Kind::retype
           : mutation.kind == Kind::empty_json ? Kind::broken_json
                                               : mutation.kind;
  };
  if (!mutation_ || !other.mutation_ || family_of(*mutation_) != family_of(*other.mutation_)) return false;
  if (mutation_->is_of_argument() && family_of(*mutation_) != Kind::retype) return false;
  if (!mismatch().decisive || !other.mismatch().decisive)
    return mismatch().decisive == other.mismatch().decisive && mismatch().general_path == other.mismatch().general_path;
  const PerSide<std::string> own = mismatch().signature.outcome_kinds();
  const PerSide<std::string> theirs = other.mismatch().signature.outcome_kinds();
  if (is_breakdown_kind(own.new_side) || is_breakdown_kind(theirs.new_side)) return false;
  return std::ranges::any_of(both_roles,
                             [&](Role role) { return own[role] == theirs[role] && !is_success_kind(own[role]); });
}

// A price that is wrong in a quote is as wrong in the payment.
bool FindingTraits::shares_gap(const FindingTraits& other) const {
  const auto gap = gap_of(mismatch());
  const size_t least_operations = gap && std::abs(*gap) <= 1 ? 3 : 1;
  return gap && gap == gap_of(other.mismatch()) && !story_.empty() && !other.story_.empty() &&
         event() != other.event() && operations_.size() >= least_operations && operations_ == other.operations_;
}

// Any fault that makes a call fail will show a bug in retrying. But two faults may each break a client for good, so a
// call that is missing, or a status, needs a fault in common.
bool FindingTraits::differs_in_fault_alone(const FindingTraits& other) const {
  const std::vector<std::string>& own = finding_->faults;
  const std::vector<std::string>& theirs = other.finding_->faults;
  if (own.size() != theirs.size() || mismatch().general_path != other.mismatch().general_path ||
      length_change_of(mismatch()) != length_change_of(other.mismatch()))
    return false;
  if (mismatch().differs_in_value_only()) {
    return mismatch().signature == other.mismatch().signature && has_like_change(other) &&
           (holds_operations_of(other) || other.holds_operations_of(*this));
  }
  return mismatch().signature.kinds() == other.mismatch().signature.kinds() &&
         std::ranges::find_first_of(own, theirs) != own.end();
}

// The longer story holds the shorter, and yet its difference has gone and another has come: the bug strikes whatever is
// there when the fault ends.
bool FindingTraits::shares_restart(const FindingTraits& shorter) const {
  return !mismatch().event.contains("op") && event() == shorter.event() && !story_.empty() && !shorter.story_.empty() &&
         mismatch().observed_in() == shorter.mismatch().observed_in() && holds_operations_of(shorter) &&
         !shows_too(shorter.mismatch());
}

// Once a fault has broken a client for good, any later one shows that it makes no calls.
bool FindingTraits::stays_silent_like(const FindingTraits& other) const {
  const auto starts_fault = [](const ShownStep& step) { return step.event.contains("fault"); };
  const auto first = std::ranges::find_if(finding_->steps, starts_fault);
  return first != finding_->steps.end() && finding_->faults.size() > 1 &&
         other.finding_->faults == std::vector{to_plain_text(first->event.at("fault"))} &&
         length_change_of(mismatch()) == LengthChange::emptied && other.shows_too(mismatch());
}

// The events before its last at which the other finding shows.
std::vector<Json> FindingTraits::events_that_pass(const FindingTraits& shorter) const {
  std::vector<Json> events;
  const auto is_it = [&](const PassedDifference& one) {
    return one.mismatch.signature == shorter.mismatch().signature;
  };
  for (size_t at = 0; !story_.empty() && !shorter.story_.empty() && at + 1 < finding_->steps.size(); ++at) {
    if (std::ranges::any_of(finding_->steps[at].passed, is_it)) events.push_back(finding_->steps[at].event);
  }
  return events;
}

// Shrinking has kept the very argument that the shorter one needs, so this one needs it too.
bool FindingTraits::needs_argument_of(const FindingTraits& shorter) const {
  const auto has_it = [&](const Json& event) {
    return same_value(member_or_null(event, "args"), member_or_null(shorter.mismatch().event, "args"));
  };
  return shorter.finding_->needs_particular_argument && std::ranges::any_of(events_that_pass(shorter), has_it);
}

// An amount that was wrong in a reply is passed on.
bool FindingTraits::carries_gap_of(const FindingTraits& shorter) const {
  return shorter.mismatch().observed_in() == Contract::outcome && gap_of(mismatch()) &&
         gap_of(mismatch()) == gap_of(shorter.mismatch()) && !shorter.operations_.empty() &&
         !events_that_pass(shorter).empty();
}

}  // namespace ordeal
