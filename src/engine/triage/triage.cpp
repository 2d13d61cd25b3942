#include "triage/triage.hpp"

#include <fmt/format.h>

#include "judge/judge.hpp"
#include "plan/slices.hpp"
#include "report/wording.hpp"
#include "triage/audit.hpp"
#include "triage/findings.hpp"
#include "triage/reruns.hpp"

namespace ordeal {
namespace {

constexpr size_t most_findings_in_one_story = 8;
// Other mismatches that may stand in the way of the one that was seen, and are dealt with first.
constexpr size_t most_detours = 4;
// With many findings in hand, time is better spent on the search than on costly shrink passes.
constexpr size_t most_thorough_findings = 5;
// Each keeps a whole step in memory.
constexpr size_t most_waiting = 50;

// Whether a story can now get past a mismatch with this fate.
bool clears_the_way(const Fate& fate) {
  return !std::holds_alternative<NotJudged>(fate) && !std::holds_alternative<NotReproduced>(fate);
}

bool may_be_explained_later(const Fate& fate) {
  const auto* unjudged = std::get_if<NotJudged>(&fate);
  return std::holds_alternative<Noise>(fate) || (unjudged != nullptr && unjudged->is_too_rare);
}

}  // namespace

std::optional<Sighting> sighting_in(Trace& trace, const Progress& found_after) {
  const auto* undecided = trace.ended<Undecided>();
  const Mismatched* seen = undecided != nullptr ? &undecided->seen : trace.ended<Mismatched>();
  if (seen == nullptr) return std::nullopt;
  return Sighting{trace.playable_story(), *seen, found_after, std::move(trace.served)};
}

void Triage::take(Sighting sighting) {
  std::vector<Mismatch>& mismatches = sighting.seen.mismatches;
  std::set<std::string> counted;
  enter_old_news(sighting, counted);
  for (size_t pursued = 0; !mismatches.empty(); ++pursued) {
    // The rest of the step is listed with the finding that was made of it.
    if (pursued > 0 && has_enough()) return;
    if (has_enough()) return ledger_.enter(mismatches.front(), NotJudged{"the run had reached `--max-findings`"});
    if (pursued == most_findings_in_one_story)
      return ledger_.enter(mismatches.front(), NotJudged{"its story had shown too many others"});
    if (!pursue(sighting, sighting.story)) return;

    // What is now known in this step was counted with the mismatch that has just had its fate.
    if (const auto known = find_known(context_.book.known(), sighting.story.events, mismatches.front()))
      counted.insert(known->id);
    mismatches.erase(mismatches.begin());
    enter_old_news(sighting, counted);
  }
}

// Findings were made, and rules learned, while the story was in flight or since.
void Triage::enter_old_news(Sighting& sighting, std::set<std::string>& counted) {
  std::vector<Mismatch>& mismatches = sighting.seen.mismatches;
  std::erase_if(mismatches, [&](const Mismatch& mismatch) {
    const auto known = find_known(context_.book.known(), sighting.story.events, mismatch);
    if (known && counted.insert(known->id).second) ledger_.enter(mismatch, fate_of(*known));
    return known.has_value();
  });
  if (mismatches.empty()) return;
  const PlayOptions options = context_.book.options_for(sighting.story);
  std::vector<Mismatch> left = still_differing(*context_.plan, sighting.seen, *options.learned);
  if (left.empty()) ledger_.enter(mismatches.front(), ExcusedByRule{});
  std::erase_if(left, [&](const Mismatch& mismatch) {
    if (mismatch.cannot_be_judged) ledger_.enter(mismatch, Noise{mismatch});
    return mismatch.cannot_be_judged;
  });
  mismatches = std::move(left);
}

void Triage::audit(const Trace& trace, const Progress& found_after) {
  if (trace.claims.empty() || has_enough()) return;
  const Story story = trace.playable_story();
  PlayOptions options{.interface_only = trace.tally.stories == 0};
  try {
    if (!ordeal::audit(context_, trace, options)) return;
    options.learned = context_.book.options_for(story).learned;
    options.known = context_.book.options_for(story).known;
    // What a limit lets show need not show every time.
    constexpr size_t most_tries = 8;
    for (size_t tries = 0; tries < most_tries; ++tries) {
      Trace again = std::move(run_fresh(context_, story, 1, options).front());
      if (auto sighting = sighting_in(again, found_after)) return take(std::move(*sighting));
    }
  } catch (const RerunFailed& failure) {
    ledger_.doubt(fmt::format("old could not be asked about what passed as noise: {}", failure.what()));
  }
}

void Triage::reconsider() {
  for (const Waiting& one : std::exchange(waiting_, {})) {
    if (!still_differing(*context_.plan, one.seen, *context_.book.options_for(one.story).learned).empty()) continue;
    ledger_.close(one.ticket, ExcusedByRule{});
    archive_.remove(Archive::Shelf::pending, one.pending_id);
  }
}

bool Triage::pursue(const Sighting& sighting, const Story& original) {
  const Mismatch& mismatch = sighting.seen.mismatches.front();
  const RuleBook& book = context_.book;
  Case one{.ticket = ledger_.open(mismatch),
           .sighting = sighting,
           .original = original,
           .pending_id = finding_id(mismatch, sighting.story.events),
           .is_new = !book.is_noisy(mismatch.signature) && !book.knows(mismatch.signature)};

  // It is on disk before anything else can go wrong.
  one.pending_file = save_pending(one, sighting.story, mismatch);
  show_meanwhile(one, {.trace = {.story = sighting.story}, .mismatch = mismatch});
  context_.runner.say("confirming " + mismatch.signature.text(), false);

  Fate fate = decide(one);
  const bool is_judged = !std::holds_alternative<NotJudged>(fate);
  const bool is_worth_saving = one.is_new || std::holds_alternative<Confirmed>(fate);
  const bool has_cleared_the_way = clears_the_way(fate);
  if (may_be_explained_later(fate) && sighting.seen.step && waiting_.size() < most_waiting) {
    ledger_.close_for_now(one.ticket, std::move(fate));
    waiting_.push_back({one.ticket, sighting.story, {{mismatch}, sighting.seen.step}, one.pending_id});
  } else {
    ledger_.close(one.ticket, std::move(fate));
  }
  // Otherwise it stays there, for the next run to take up.
  if (is_judged) archive_.remove(Archive::Shelf::pending, one.pending_id);
  if (is_worth_saving) checkpoint();
  return has_cleared_the_way;
}

std::string Triage::save_pending(const Case& one, Story story, const Mismatch& mismatch) {
  story.mismatch = mismatch_to_json(mismatch);
  story.compare = context_.book.rules_needed_by(story);
  return archive_.save(Archive::Shelf::pending, one.pending_id, story, {});
}

Fate Triage::decide(const Case& one) {
  const Mismatch& suspect = one.sighting.seen.mismatches.front();
  for (size_t detours = 0; detours < most_detours; ++detours) {
    const Conclusion conclusion = investigate(context_, investigation_of(one));
    const Mismatch& shown = conclusion.confirmation.mismatch;
    if (shown.signature == suspect.signature) return fate_of_conclusion(one, conclusion);

    // Fresh processes showed something else. That has a fate of its own, and says nothing yet of the suspect.
    const Ledger::Ticket ticket = ledger_.open(shown);
    const Fate other = fate_of_conclusion(one, conclusion);
    ledger_.close(ticket, other);
    if (std::holds_alternative<Noise>(other) || std::holds_alternative<NotJudged>(other) || has_enough()) break;
    if (auto known = find_known(context_.book.known(), one.sighting.story.events, suspect)) return fate_of(*known);
  }
  return NotJudged{"when its story was run again, another mismatch came first"};
}

Investigation Triage::investigation_of(const Case& one) {
  const Sighting& sighting = one.sighting;
  Investigation investigation{{sighting.story, sighting.seen, context_.attempts, attempts_for_a_sighting(context_)},
                              sighting.served};
  // What comes again and again is either new's doing or something that old does too, and more runs will say which.
  constexpr size_t most_times_as_long = 3;
  const size_t earlier = ledger_.times_unconfirmed(sighting.seen.mismatches.front().signature);
  investigation.has_come_before = earlier > 0 && earlier < most_times_as_long;
  if (investigation.has_come_before) investigation.inquiry.attempts_if_absent *= earlier * earlier;
  investigation.inquiry.is_from_search = true;
  investigation.inquiry.was_on_used_processes = !sighting.served.empty();
  if (!settings_.shrink || context_.runner.is_out_of_time()) return investigation;

  // Costly passes run only for a new signature: a known one is nearly always a duplicate.
  const bool is_thorough = one.is_new && ledger_.findings().size() < most_thorough_findings;
  const auto draft = std::make_shared<Story>();
  investigation.on_first_look = [this, &one, draft](const Confirmation& first) {
    *draft = make_reproducer(context_, first);
    show_meanwhile(one, first);
  };
  // The best story so far replaces the pending one, so that a run that is killed keeps it.
  const auto save_draft = [this, &one, draft](const Events& events) {
    if (!one.is_new || events.size() >= draft->events.size()) return;
    draft->events = renumber(*context_.plan, events);
    draft->mismatch["step"] = events.size();
    archive_.save(Archive::Shelf::pending, one.pending_id, *draft, {.original = &one.original});
  };
  investigation.shrink = ShrinkSettings{.thorough = is_thorough, .on_better = save_draft};

  investigation.on_shrunk = [this, &one, is_thorough](Shrinker& shrinker, const Shrunk& shrunk, const Story& story) {
    if (auto duplicate = find_duplicate(*shrunk.verdict.mismatch, story)) return duplicate;
    const auto neighbour = is_thorough && shrunk.minimal ? shrinker.neighbour_of(shrunk) : std::nullopt;
    if (!neighbour) return std::optional<Fate>();
    pursue({story.with_events(neighbour->events), {{*neighbour->verdict.mismatch}}, one.sighting.found_after},
           one.original);
    auto duplicate = find_duplicate(*shrunk.verdict.mismatch, story);
    return duplicate || !has_enough() ? duplicate : NotJudged{"the run had reached `--max-findings`"};
  };
  return investigation;
}

void Triage::show_meanwhile(const Case& one, const Confirmation& confirmation) {
  if (!one.is_new) return;
  Finding finding = make_finding(context_, confirmation);
  finding.story_file = one.pending_file;
  finding.found_after = one.sighting.found_after;
  ledger_.show_meanwhile(one.ticket, std::move(finding));
  checkpoint();
}

Fate Triage::fate_of_conclusion(const Case& one, const Conclusion& conclusion) {
  const Confirmation& confirmation = conclusion.confirmation;
  if (conclusion.known_as) return *conclusion.known_as;
  // Without its history, the next run would look for it on fresh processes alone.
  if (confirmation.kind == Confirmation::Kind::not_judged && !confirmation.trace.story.earlier.empty())
    save_pending(one, confirmation.trace.story, confirmation.mismatch);
  if (confirmation.is_reproduced()) {
    if (auto duplicate = find_duplicate(confirmation.mismatch, make_reproducer(context_, confirmation)))
      return *duplicate;
  }
  return fate_of(context_, confirmation,
                 [&] { return confirmation.is_reproduced() ? report(one, conclusion) : set_aside(one, confirmation); });
}

std::optional<Fate> Triage::find_duplicate(const Mismatch& mismatch, const Story& story) {
  RuleBook& book = context_.book;
  const std::string id = finding_id(mismatch, story.events);
  const bool is_accepted = book.is_accepted(id);
  if (is_accepted || ledger_.has_finding(id)) {
    // The same finding by another road, which later stories need not be shrunk along again.
    std::set<Signature> signatures{mismatch.signature};
    for (const KnownDifference& known : book.known()) {
      if (known.id == id) signatures.insert(known.signature);
    }
    for (const Signature& signature : signatures) book.add_known({{id, signature, story.events, is_accepted}});
    return is_accepted ? Fate(Accepted{id}) : Fate(DuplicateOf{id});
  }
  const auto known = find_known(book.known(), story.events, mismatch);
  return known ? std::optional(fate_of(*known)) : std::nullopt;
}

Finding Triage::report(const Case& one, const Conclusion& conclusion) {
  const Confirmation& confirmation = conclusion.confirmation;
  Finding finding = make_finding(context_, confirmation);
  finding.original_length = std::max(one.original.events.size(), finding.length);
  finding.minimal = conclusion.minimal;
  finding.replays = conclusion.replays;
  finding.found_after = one.sighting.found_after;
  finding.history = "new";
  ledger_.show_meanwhile(one.ticket, finding);  // in case it cannot be saved

  const Story story = make_reproducer(context_, confirmation, conclusion.minimal);
  context_.book.add_finding(finding.id, story, false);
  context_.runner.say(fmt::format("found {}: {}", finding.id, headline(finding)), true);
  Story original = one.original;
  original.compare = context_.book.rules_needed_by(original);
  original.known = story.known;
  original.mismatch = nullptr;
  finding.story_file =
      archive_.save(Archive::Shelf::findings, finding.id, story, {&original, &confirmation.trace.logs});
  ledger_.show_meanwhile(one.ticket, std::nullopt);
  return finding;
}

Finding Triage::set_aside(const Case& one, const Confirmation& confirmation) {
  if (load_can_explain(*context_.plan, confirmation.mismatch)) context_.runner.reduce_load();
  Finding finding = make_finding(context_, confirmation);
  finding.found_after = one.sighting.found_after;
  if (!ledger_.needs_no_story_for_unconfirmed(confirmation.mismatch.signature)) {
    finding.story_file =
        archive_.save(Archive::Shelf::unconfirmed, finding.id, make_reproducer(context_, confirmation), {});
  }
  return finding;
}

}  // namespace ordeal
