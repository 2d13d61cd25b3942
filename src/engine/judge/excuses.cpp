#include "judge/excuses.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

namespace ordeal {
namespace {

// Where one side did what the other refused, all that it stored and sent differs too.
ContractSet taken_along(const KnownDifference& difference, const Mismatch& mismatch) {
  ContractSet along;
  if (!mismatch.decisive || mismatch.observed_in() != Contract::outcome || mismatch.is_status_within_class())
    return along;
  for (const Contract contract : {Contract::state, Contract::effects}) {
    const bool is_accepted = difference.kind == Excuse::Kind::accepted_finding;
    if (difference.reach ? difference.reach->takes_along(contract) : !is_accepted) along.add(contract);
  }
  return along;
}

}  // namespace

std::string Excuse::describe() const {
  const std::string source = id.empty() ? "a known difference" : id;
  switch (kind) {
    case Kind::known: return "it is the finding " + id;
    case Kind::provisional:
    case Kind::named_by_story: return "it is another finding";
    case Kind::accepted_finding: return "it is the accepted finding " + id;
    case Kind::accepted_rule: return "the plan accepts it: " + why;
    case Kind::echo:
    case Kind::consequence: return fmt::format("it follows from {}, which changed the state", source);
    case Kind::cannot_be_judged: break;
  }
  return "old differs from itself there, so it could not be judged";
}

KnownDifference KnownDifference::like(Excuse::Kind kind, std::string id, const Mismatch& mismatch, Events shape) {
  if (mismatch.is_of_any_operation()) std::erase_if(shape, std::mem_fn(&Event::is_operation));
  return {
      kind,
      std::move(id),
      {.general_path = mismatch.general_path, .signature = mismatch.signature, .is_from_start = mismatch.is_from_start},
      mismatch.is_from_start ? Events() : std::move(shape),
      length_change_of(mismatch)};
}

bool KnownDifference::covers(const Mismatch& mismatch, const StorySoFar& so_far) const {
  if (reach) return reach->covers(mismatch, so_far);
  if (!name.is_named_like(mismatch) || (name.signature != mismatch.signature && is_recorded_in(so_far.story, mismatch)))
    return false;
  if (has_overlap(shape) && !has_overlap(so_far.story.events)) return false;
  if (only_if && !only_if(mismatch)) return false;
  if (needs_several_faults && fault_names(so_far.story.events).size() < 2) return false;
  // An acceptance never comes to cover more than it did when it was written.
  const auto holds = kind == Excuse::Kind::accepted_finding ? holds_in_order : holds_all;
  return (!length || *length == length_change_of(mismatch)) &&
         (!fault || *fault == latest_fault(so_far.story.events)) &&
         (after.empty() || std::ranges::count(mismatch.after, after) > 0) && holds(so_far.story.events, shape);
}

std::string acceptance_id(const AcceptRule& rule) {
  const Selector& where = rule.where;
  return where.in.empty() ? where.text : fmt::format("{} in {}", where.text, fmt::join(where.in, ", "));
}

bool is_recorded_in(const Story& story, const Mismatch& mismatch) {
  const Json& signature = member_or_null(story.mismatch, "signature");
  return signature.is_string() && string_of(signature) == mismatch.signature.text();
}

std::optional<Excuse> find_known(const KnownDifferences& known, const StorySoFar& so_far, const Mismatch& mismatch) {
  for (const KnownDifference& difference : known) {
    if (difference.covers(mismatch, so_far))
      return Excuse{difference.kind, difference.id, {}, mismatch, taken_along(difference, mismatch)};
  }
  return std::nullopt;
}

std::optional<Excuse> find_excuse(const Plan& plan, const KnownDifferences& known, const StorySoFar& so_far,
                                  const Mismatch& mismatch, const Step& step, BothSidesInput& input) {
  if (mismatch.cannot_be_judged) return Excuse{Excuse::Kind::cannot_be_judged, mismatch.signature.text(), {}, mismatch};
  // An `expect` says in so many words what this story must show.
  if (!mismatch.side.empty()) return std::nullopt;
  for (const AcceptRule& rule : plan.accept) {
    if (rule.where.at.covers(mismatch.path) && applies_to(rule.where, step, input))
      return Excuse{Excuse::Kind::accepted_rule, acceptance_id(rule), rule.why, mismatch};
  }
  if (auto excuse = find_known(known, so_far, mismatch)) return excuse;
  if (std::ranges::count(so_far.story.known, mismatch.signature) > 0)
    return Excuse{.kind = Excuse::Kind::named_by_story, .mismatch = mismatch};
  return std::nullopt;
}

}  // namespace ordeal
