#include "triage/casework.hpp"

#include <fmt/format.h>

#include "plan/slices.hpp"
#include "report/causes.hpp"
#include "report/wording.hpp"
#include "triage/consequence.hpp"
#include "triage/findings.hpp"
#include "triage/reruns.hpp"

namespace ordeal {
namespace {

// Other mismatches that may stand in the way of the one that was seen, and are dealt with first.
constexpr size_t most_detours = 4;

}  // namespace

Finding show_pending(Context& context, Ledger& ledger, Archive& archive, Case& one, const Confirmation& so_far) {
  Story story = so_far.trace.playable_story();
  story.mismatch = mismatch_to_json(so_far.mismatch);
  // Nothing speaks against it but that it has not had its turn.
  if (!ledger.findings().empty() && one.stage != Case::Stage::unsteady) story.mismatch["waited"] = true;
  story.compare = context.book.rules_needed_by(story);
  one.pending_file = archive.save(Archive::Shelf::pending, one.pending_id, story, {});
  Finding finding = make_finding(context, so_far);
  finding.story_file = one.pending_file;
  finding.found_after = one.sighting.found_after;
  ledger.show_meanwhile(one.ticket, finding);
  return finding;
}

std::optional<Fate> Casework::advance() {
  switch (case_.stage) {
    case Case::Stage::seen: return make_draft();
    case Case::Stage::drafted: return confirm_draft();
    case Case::Stage::unsteady: break;
  }
  return decide_carefully();
}

std::optional<Fate> Casework::make_draft() {
  const Sighting& from = case_.shortcut ? *case_.shortcut : case_.sighting;
  const Mismatch& suspect = from.seen.mismatches.front();
  if (auto duplicate = context_.book.find_duplicate(case_.mismatch(), case_.sighting.story, false)) return duplicate;
  case_.stage = Case::Stage::unsteady;
  if (!means_.shrink_until || context_.book.is_noisy(suspect.signature)) return std::nullopt;
  std::optional<Confirmation> first = look_at_slice(context_, from.story, suspect, 2);
  if (!first) first = look_again(context_, from.story, suspect, 2);
  if (!first) return std::nullopt;

  Shrinker shrinker(context_, *first, context_.always_fresh, *means_.shrink_until);
  const Shrunk shrunk = shrinker.shrink(prepare_to_shrink(*first));
  const Story story = first->trace.story.with_events(renumber(*context_.plan, shrunk.events));
  if (auto fate = after_shrinking(shrinker, shrunk, story)) return fate;
  // Time may be up, and the first look will then do.
  std::optional<Confirmation> last = look_again(context_, story, *shrunk.verdict.mismatch, 1);
  if (!last && !context_.runner.is_out_of_time()) return std::nullopt;
  if (!last) last = Confirmation{.trace = {.story = story}, .mismatch = *shrunk.verdict.mismatch};

  // The looks let such values vary, so they are known only since the last one.
  if (!suspect.differs_in_value_only()) case_.steady_since = context_.runner.now();

  Finding finding = make_finding(context_, *last);
  finding.minimal = shrunk.minimal;
  case_.has_known_cause = has_known_cause(finding, ledger_.findings());
  case_.draft = {.confirmation = std::move(*last), .minimal = shrunk.minimal, .replays = shrinker.replays()};
  case_.stage = Case::Stage::drafted;
  return std::nullopt;
}

std::optional<Fate> Casework::confirm_draft() {
  Conclusion conclusion = std::move(*std::exchange(case_.draft, std::nullopt));
  const Story story = conclusion.confirmation.trace.playable_story();
  const Mismatch suspect = conclusion.confirmation.mismatch;
  if (auto duplicate = context_.book.find_duplicate(suspect, story, true)) return duplicate;
  context_.runner.say("confirming " + suspect.signature.text(), false);
  const Confirmation& last = conclusion.confirmation = confirm(
      context_,
      {.story = story, .seen = Mismatched{{suspect}}, .attempts = means_.attempts, .steady_since = case_.steady_since});
  const bool is_as_drafted = last.is_reproduced() && last.mismatch.same_place(suspect);
  has_tested_for_consequence_ = true;
  if (last.kind == Confirmation::Kind::not_judged ||
      (is_as_drafted && (!last.is_flaky() || context_.runner.is_out_of_time())))
    return fate_of_conclusion(conclusion);
  case_.stage = Case::Stage::unsteady;
  return std::nullopt;
}

Fate Casework::decide_carefully() {
  const Mismatch& suspect = case_.mismatch();
  context_.runner.say("confirming " + suspect.signature.text(), false);
  for (size_t detours = 0; detours < most_detours; ++detours) {
    const Conclusion conclusion = investigate(context_, investigation());
    const Mismatch& shown = conclusion.confirmation.mismatch;
    if (shown.signature == suspect.signature) return fate_of_conclusion(conclusion);

    // Fresh processes showed something else. That has a fate of its own, and says nothing yet of the suspect.
    const Ledger::Ticket ticket = ledger_.open(shown);
    const Fate other = fate_of_conclusion(conclusion);
    ledger_.close(ticket, other);
    if (std::holds_alternative<Noise>(other) || std::holds_alternative<NotJudged>(other) || !means_.wants_more()) break;
    if (auto known = context_.book.find_duplicate(suspect, case_.sighting.story, false)) return *known;
  }
  return NotJudged{"when its story was run again, another mismatch came first"};
}

Investigation Casework::investigation() {
  const Sighting& sighting = case_.sighting;
  Investigation investigation{{sighting.story, sighting.seen, means_.attempts, attempts_for_a_sighting(context_)},
                              sighting.served};
  // What comes again and again is either new's doing or something that old does too, and more runs will say which.
  constexpr size_t most_times_as_long = 3;
  const size_t earlier = ledger_.times_unconfirmed(case_.mismatch().signature);
  investigation.has_come_before = earlier > 0 && earlier < most_times_as_long;
  if (investigation.has_come_before) investigation.inquiry.attempts_if_absent *= earlier * earlier;
  investigation.inquiry.is_from_search = true;
  investigation.inquiry.was_on_used_processes = !sighting.served.empty();
  has_tested_for_consequence_ = false;
  if (!means_.shrink_until || context_.runner.is_out_of_time()) return investigation;

  investigation.shrink_until = *means_.shrink_until;
  investigation.prepare_to_shrink = std::bind_front(&Casework::prepare_to_shrink, this);
  investigation.on_shrunk = std::bind_front(&Casework::after_shrinking, this);
  return investigation;
}

ShrinkSettings Casework::prepare_to_shrink(const Confirmation& first) {
  show_pending(context_, ledger_, archive_, case_, first);
  if (case_.is_new) means_.checkpoint();
  // The best story so far replaces the pending one, so that a run that is killed keeps it.
  const auto best = std::make_shared<Story>(make_reproducer(context_, first));
  const auto save = [this, best](const Events& events) {
    if (events.size() >= best->events.size()) return;
    best->events = renumber(*context_.plan, events);
    best->mismatch["step"] = events.size();
    archive_.save(Archive::Shelf::pending, case_.pending_id, *best, {.original = &case_.original});
  };
  return {.thorough = means_.is_thorough, .on_better = save};
}

std::optional<Fate> Casework::after_shrinking(Shrinker& shrinker, const Shrunk& shrunk, const Story& story) {
  const Mismatch& mismatch = *shrunk.verdict.mismatch;
  if (auto duplicate = context_.book.find_duplicate(mismatch, story, true)) return duplicate;
  if (auto fate = test_for_consequence(mismatch, story)) return fate;
  const auto neighbour = means_.is_thorough && shrunk.minimal ? shrinker.neighbour_of(shrunk) : std::nullopt;
  if (!neighbour) return std::nullopt;
  means_.take_neighbour(
      {story.with_events(neighbour->events), {{*neighbour->verdict.mismatch}}, case_.sighting.found_after});
  auto duplicate = context_.book.find_duplicate(mismatch, story, true);
  return duplicate || means_.wants_more() ? duplicate : NotJudged{std::string(past_most_findings)};
}

std::optional<Fate> Casework::test_for_consequence(const Mismatch& mismatch, const Story& story) {
  has_tested_for_consequence_ = true;
  if (!may_be_consequence(mismatch)) return std::nullopt;
  try {
    if (context_.runner.is_out_of_time()) throw RerunFailed("time ran out");
    if (!is_consequence(context_, story, mismatch)) return std::nullopt;
  } catch (const RerunFailed& failure) {
    return NotJudged{fmt::format("it may follow from a known difference in state, and {}", failure.what())};
  }
  // While the run could still pass, one story is too little to excuse all that look like it.
  constexpr size_t proofs_for_a_pass = 3;
  context_.book.add_consequence(mismatch, mismatch.after.front(), ledger_.findings().empty() ? proofs_for_a_pass : 1);
  return Consequence{};
}

Fate Casework::fate_of_conclusion(const Conclusion& conclusion) {
  const Confirmation& confirmation = conclusion.confirmation;
  if (conclusion.known_as) return *conclusion.known_as;
  // Without its history, the next run would look for it on fresh processes alone.
  if (confirmation.kind == Confirmation::Kind::not_judged && !confirmation.trace.story.earlier.empty())
    show_pending(context_, ledger_, archive_, case_, confirmation);
  if (confirmation.is_reproduced()) {
    const Story story = make_reproducer(context_, confirmation);
    if (auto duplicate = context_.book.find_duplicate(confirmation.mismatch, story, true)) return *duplicate;
    if (auto fate = has_tested_for_consequence_ ? std::nullopt : test_for_consequence(confirmation.mismatch, story))
      return *fate;
  }
  return fate_of(context_, confirmation,
                 [&] { return confirmation.is_reproduced() ? report(conclusion) : set_aside(confirmation); });
}

Finding Casework::report(const Conclusion& conclusion) {
  const Confirmation& confirmation = *(confirmed_ = conclusion.confirmation);
  Finding finding = make_finding(context_, confirmation);
  finding.original_length = std::max(written_count(case_.original.events), finding.length);
  finding.minimal = conclusion.minimal;
  finding.replays = conclusion.replays;
  finding.found_after = case_.sighting.found_after;
  finding.history = "new";
  ledger_.show_meanwhile(case_.ticket, finding);  // in case it cannot be saved

  const Story story = make_reproducer(context_, confirmation, conclusion.minimal);
  context_.book.add_finding(finding.id, story);
  context_.runner.say(fmt::format("found {}: {}", finding.id, headline(finding)), true);
  Story original = case_.original;
  original.compare = context_.book.rules_needed_by(original);
  for (const Signature& signature : story.known) {
    if (std::ranges::count(original.known, signature) == 0) original.known.push_back(signature);
  }
  original.mismatch = nullptr;
  finding.story_file =
      archive_.save(Archive::Shelf::findings, finding.id, story, {&original, &confirmation.trace.logs});
  means_.on_saved(finding.id, story);
  ledger_.show_meanwhile(case_.ticket, std::nullopt);
  return finding;
}

Finding Casework::set_aside(const Confirmation& confirmation) {
  if (load_can_explain(*context_.plan, confirmation.mismatch)) context_.runner.reduce_load();
  Finding finding = make_finding(context_, confirmation);
  finding.found_after = case_.sighting.found_after;
  if (!ledger_.needs_no_story_for_unconfirmed(confirmation.mismatch.signature)) {
    finding.story_file =
        archive_.save(Archive::Shelf::unconfirmed, finding.id, make_reproducer(context_, confirmation), {});
  }
  return finding;
}

}  // namespace ordeal
