#include "triage/backlog.hpp"

#include "changes/change.hpp"
#include "triage/consequence.hpp"

namespace ordeal {
namespace {

bool is_of_text(const Mismatch& mismatch) {
  return mismatch.differs_in_value_only() && mismatch.values.old_side->is_string();
}

// Where new shows the wrong row, every field of it differs, and the case of its id comes first.
bool is_field_of_other_thing(const Case& one) {
  const auto explains_field = [&](const Mismatch& id) { return lies_in_other_thing(one.mismatch(), id); };
  return !names_other_thing(one.mismatch()) && std::ranges::any_of(one.sighting.wrong_ids, explains_field);
}

}  // namespace

std::optional<Sighting> sighting_in(Trace& trace, const Progress& found_after) {
  const auto* undecided = trace.ended<Undecided>();
  const Mismatched* seen = undecided != nullptr ? &undecided->seen : trace.ended<Mismatched>();
  if (seen == nullptr) return std::nullopt;
  Sighting sighting{trace.playable_story(), *seen, found_after, std::move(trace.served)};
  const auto note = [&](const Mismatch& mismatch, size_t step) {
    if (step == seen->mismatches.front().step && names_other_thing(mismatch)) sighting.wrong_ids.push_back(mismatch);
    if (mismatch.differs_in_value_only() && mismatch.observed_in() == Contract::effects)
      sighting.changed_calls.insert(mismatch.general_path);
  };
  for (const Mismatch& mismatch : seen->mismatches) note(mismatch, mismatch.step);
  for (const Excuse& excuse : trace.excused) {
    note(excuse.mismatch, excuse.latest_step);
    // Triage runs it without them, since each has yet to be shown by a story of its own.
    const Signature& signature = excuse.mismatch.signature;
    if (excuse.kind == Excuse::Kind::provisional &&
        std::ranges::count(seen->mismatches, signature, &Mismatch::signature) == 0)
      sighting.story.known.push_back(signature);
  }
  return sighting;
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

std::vector<const Finding*> Backlog::findings_like(const Mismatch& mismatch) const {
  const auto is_like = [&](const Mismatch& other) {
    return other.general_path == mismatch.general_path && other.signature.kinds() == mismatch.signature.kinds() &&
           length_change_of(other) == length_change_of(mismatch);
  };
  std::vector<const Finding*> alike;
  for (const Finding& finding : ledger_.findings()) {
    // Without a fault or an event in common, a shared status or side effect is as likely another bug's.
    const bool is_close = (!finding.faults.empty() && mismatch.observed_in() != Contract::state) ||
                          finding.mismatch.signature.event() == mismatch.signature.event();
    const bool is_own =
        is_like(finding.mismatch) && (is_close || (mismatch.observed_in() == Contract::outcome && !mismatch.decisive));
    const bool is_beside = is_close && std::ranges::any_of(finding.also, is_like);
    if (is_own || is_beside) alike.push_back(&finding);
  }
  return alike;
}

// A text that is spelt otherwise shows in replies, in tables and in mails, each time with another signature.
bool Backlog::has_known_edit(const Case& one) const {
  for (; one.findings_compared < ledger_.findings().size() && !one.has_known_edit; ++one.findings_compared) {
    const Mismatch& known = ledger_.findings()[one.findings_compared].mismatch;
    one.has_known_edit = is_of_text(known) && is_of_text(one.mismatch()) && Change(known).covers(one.mismatch());
  }
  return one.has_known_edit;
}

// A call that new makes otherwise under a fault is answered otherwise, and the service passes that answer on.
bool Backlog::may_answer_known_call(const Case& one) const {
  if (!is_of_text(one.mismatch()) || one.mismatch().observed_in() == Contract::effects ||
      latest_fault(one.sighting.story.events).empty())
    return false;
  const auto is_changed = [&](const Mismatch& call) { return one.sighting.changed_calls.contains(call.general_path); };
  return std::ranges::any_of(ledger_.findings(), [&](const Finding& finding) {
    return !finding.faults.empty() && (is_changed(finding.mismatch) || std::ranges::any_of(finding.also, is_changed));
  });
}

// It then waits behind what looks new. Only shrinking can tell, so it still gets its turn.
bool Backlog::may_have_known_cause(const Case& one) const {
  return has_known_edit(one) || may_answer_known_call(one) || is_field_of_other_thing(one);
}

Backlog::Rank Backlog::rank_of(const Case& one) const {
  if (one.turns_used_up > 0) return Rank::has_had_turn;
  if (one.stage == Case::Stage::drafted) return one.has_known_cause ? Rank::same_cause : Rank::new_cause;
  if (one.shortcut) return Rank::same_cause;
  if (may_have_known_cause(one)) return Rank::same_look;
  const Mismatch& mismatch = one.mismatch();
  const Look look = look_of(one);
  const std::vector<const Finding*> alike = findings_like(mismatch);
  const bool is_unlike_all = alike.empty() && std::ranges::none_of(old_news_, [&](const Look& other) {
                               return std::get<Signature>(other) == mismatch.signature &&
                                      std::get<LengthChange>(other) == std::get<LengthChange>(look);
                             });
  const auto is_unavoidable = [&](const Signature& change) { return unavoidable_.contains(change); };
  // A bug that takes a long story is seldom seen before some known one has changed the state, so it gets one try.
  if (may_be_consequence(mismatch) && !std::ranges::all_of(mismatch.after, is_unavoidable))
    return is_unlike_all ? Rank::new_after_change : Rank::after_changed_value;
  if (is_unlike_all) return one.stage == Case::Stage::unsteady ? Rank::unsteady : Rank::new_look;

  // Two faults may each have a bug that looks the same. A story with just one fault shows that most plainly.
  const std::vector<std::string> faults = fault_names(one.sighting.story.events);
  const auto explains_it = [&](const Finding* finding) { return std::ranges::includes(faults, finding->faults); };
  const bool is_new_fault = faults.size() == 1 && !old_news_.contains(look) && std::ranges::none_of(alike, explains_it);
  return is_new_fault ? Rank::new_fault : Rank::same_look;
}

std::list<Case>::const_iterator Backlog::first() const {
  // A short story with few faults is quick to shrink.
  return std::ranges::min_element(cases_, {}, [&](const Case& one) {
    const Events& events = one.sighting.story.events;
    return std::tuple(rank_of(one), fault_names(events).size(), events.size());
  });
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
      // Until it is shrunk, the best guess at its cause is the latest fault. A story with that one alone says more.
      // But a header, or what becomes of a mutation, is the framework's doing, and would be met again after every
      // fault.
      if (!one.draft && !mismatch.is_in_header() && !mismatch.blames_mutation()) {
        difference.fault = latest_fault(one.sighting.story.events);
        difference.needs_several_faults = fault_names(one.sighting.story.events).size() > 1;
      }
      if (!one.draft && may_be_consequence(mismatch)) difference.after = mismatch.after.front();
      for (const Events& road : one.other_roads)
        known.push_back(KnownDifference::like(Excuse::Kind::provisional, one.pending_id, mismatch, road));
    }
    // Nor is a fault to blame for the clock, or for an edit that a finding makes. Other values there may be news.
    const bool is_tick = may_be_tick_of_clock(one.mismatch());
    if (one.draft || !(is_tick || has_known_edit(one))) continue;
    KnownDifference& anywhere =
        known.emplace_back(KnownDifference::like(Excuse::Kind::provisional, one.pending_id, one.mismatch(), {}));
    if (may_be_consequence(one.mismatch())) anywhere.after = one.mismatch().after.front();
    anywhere.only_if = [is_tick, edit = Change(one.mismatch())](const Mismatch& other) {
      return is_tick ? may_be_tick_of_clock(other) : edit.covers(other);
    };
  }
  return known;
}

}  // namespace ordeal
