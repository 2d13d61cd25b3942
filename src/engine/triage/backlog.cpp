#include "triage/backlog.hpp"

#include "report/wording.hpp"
#include "triage/consequence.hpp"

namespace ordeal {

std::optional<Sighting> sighting_in(Trace& trace, const Progress& found_after) {
  const auto* undecided = trace.ended<Undecided>();
  const Mismatched* seen = undecided != nullptr ? &undecided->seen : trace.ended<Mismatched>();
  if (seen == nullptr) return std::nullopt;
  Story story = trace.playable_story();
  // Triage runs it without them, since each has yet to be shown by a story of its own.
  for (const Excuse& excuse : trace.excused) {
    const Signature& signature = excuse.mismatch.signature;
    if (excuse.kind == Excuse::Kind::provisional &&
        std::ranges::count(seen->mismatches, signature, &Mismatch::signature) == 0)
      story.known.push_back(signature);
  }
  const bool follows_failure = std::ranges::any_of(trace.excused, [](const Excuse& one) {
    return one.is_of_this_run() && (is_breakdown_kind(one.mismatch.signature.outcome_kinds().new_side) ||
                                    length_change_of(one.mismatch) == LengthChange::emptied);
  });
  return Sighting{std::move(story), *seen, found_after, std::move(trace.served), follows_failure};
}

Backlog::Look Backlog::look_of(const Case& one) {
  return {one.mismatch().signature, length_change_of(one.mismatch()), latest_fault(one.sighting.story.events)};
}

std::optional<std::string> Backlog::merge_draft(const Case& one, const RuleBook& book) {
  const auto id_of = [&](const Case& drafted) {
    return book.id_for(drafted.draft->confirmation.mismatch, drafted.draft->confirmation.trace.story.events);
  };
  const auto same =
      std::ranges::find_if(cases_, [&](const Case& other) { return other.draft && id_of(other) == id_of(one); });
  if (same == cases_.end()) return std::nullopt;
  same->other_roads.push_back(one.draft->confirmation.trace.story.events);
  return id_of(one);
}

Backlog::Rank Backlog::rank_of(const Case& one) const {
  if (one.stage == Case::Stage::drafted) return one.has_known_cause ? Rank::same_cause : Rank::new_cause;
  if (one.shortcut) return Rank::same_cause;
  const Mismatch& mismatch = one.mismatch();
  const auto is_unavoidable = [&](const Signature& change) { return unavoidable_.contains(change); };
  if (may_be_consequence(mismatch) && !std::ranges::all_of(mismatch.after, is_unavoidable))
    return Rank::after_changed_value;

  const std::vector<std::string> faults = fault_names(one.sighting.story.events);
  const std::string latest = latest_fault(one.sighting.story.events);
  const auto looks_like_it = [&](const Finding& finding) {
    const auto is_like = [&](const Mismatch& other) {
      return other.general_path == mismatch.general_path && other.signature.kinds() == mismatch.signature.kinds() &&
             length_change_of(other) == length_change_of(mismatch);
    };
    // Without a fault to share, another operation that fails alike most likely has a bug of its own.
    const bool may_share_cause =
        finding.faults.empty() ? finding.mismatch.signature == mismatch.signature || !mismatch.decisive
                               : std::ranges::includes(faults, finding.faults) &&
                                     (one.sighting.follows_failure || std::ranges::count(finding.faults, latest) > 0);
    return may_share_cause && (is_like(finding.mismatch) || std::ranges::any_of(finding.also, is_like));
  };
  if (old_news_.contains(look_of(one)) || std::ranges::any_of(ledger_.findings(), looks_like_it))
    return Rank::same_look;
  return one.stage == Case::Stage::unsteady ? Rank::unsteady : Rank::new_look;
}

std::list<Case>::const_iterator Backlog::first() const {
  // A short story is quick to shrink.
  return std::ranges::min_element(
      cases_, {}, [&](const Case& one) { return std::pair(rank_of(one), one.sighting.story.events.size()); });
}

size_t Backlog::count_urgent() const {
  return static_cast<size_t>(std::ranges::count_if(cases_, [&](const Case& one) { return is_urgent(rank_of(one)); }));
}

Case Backlog::take_first() {
  std::list<Case> taken;
  taken.splice(taken.end(), cases_, first());
  return std::move(taken.front());
}

KnownDifferences Backlog::provisional() const {
  KnownDifferences known;
  for (const Case& one : cases_) {
    const Events shape = one.draft ? one.draft->confirmation.trace.story.events : Events();
    for (const Mismatch& mismatch : one.sighting.seen.mismatches) {
      KnownDifference& difference =
          known.emplace_back(KnownDifference::like(Excuse::Kind::provisional, one.pending_id, mismatch, shape));
      // Until it is shrunk, the best guess at its cause is the latest fault.
      if (!one.draft) difference.fault = latest_fault(one.sighting.story.events);
      if (!one.draft && may_be_consequence(mismatch)) difference.after = mismatch.after.front();
      for (const Events& road : one.other_roads)
        known.push_back(KnownDifference::like(Excuse::Kind::provisional, one.pending_id, mismatch, road));
    }
  }
  return known;
}

}  // namespace ordeal
