#include "campaign/triage.hpp"

#include <fmt/format.h>

#include "campaign/shrinker.hpp"
#include "plan/slices.hpp"
#include "report/wording.hpp"

namespace ordeal {
namespace {

constexpr size_t most_findings_in_one_story = 8;
constexpr size_t most_unconfirmed = 100;

}  // namespace

void Triage::checkpoint(const Finding* pending) const {
  if (store_ == nullptr) return;
  Result so_far = session_.run.result;
  so_far.seconds = session_.run.seconds();
  so_far.interrupted = true;
  so_far.doubts.emplace_back("the run did not finish");
  if (pending != nullptr) (pending->reproduced > 0 ? so_far.findings : so_far.unconfirmed).push_back(*pending);
  store_->save_result(so_far);
}

Trace Triage::replay_once(const Story& story, bool with_interface) {
  PlayOptions options = session_.options();
  options.with_interface = with_interface;
  return session_.run.collect_one(session_.start(story, options, session_.run.settings.fresh),
                                  [&] { return session_.run.is_out_of_time(); });
}

void Triage::take(const Trace& trace, const Progress& found_after) {
  const Story story = trace.playable_story();
  std::vector<Mismatch> mismatches = trace.mismatches;
  // The story may have more to show once its first mismatch is known.
  for (size_t round = 0; round < most_findings_in_one_story && !has_enough(); ++round) {
    std::set<std::string> known_ids;
    std::erase_if(mismatches, [&](const Mismatch& mismatch) {
      std::string id;
      return session_.is_known(mismatch, story.events, &id) && (known_ids.insert(id), true);
    });
    for (const std::string& id : round == 0 ? known_ids : std::set<std::string>()) session_.count_known(id);
    if (mismatches.empty() || !pursue({story, found_after}, story, mismatches.front()) || has_enough()) return;
    mismatches = replay_once(story, false).mismatches;
  }
}

void Triage::take_interface(const Trace& trace, const Progress& found_after) {
  if (interface_is_settled_ || has_enough()) return;
  const Story story = trace.story.with_events({});
  const Judgement judgement = confirm(session_, {.story = story,
                                                 .suspect = trace.interface_mismatches.front(),
                                                 .attempts = session_.run.settings.attempts,
                                                 .interface = true,
                                                 .persistent = true});
  interface_is_settled_ = judgement.kind == Judgement::Kind::reproduced || judgement.kind == Judgement::Kind::noise;
  if (judgement.kind == Judgement::Kind::noise) session_.run.result.tally.checked.erase(Contract::interface);
  settle({story, found_after}, judgement, true);
}

bool Triage::pursue(Case one, const Story& story, const Mismatch& mismatch) {
  Run& run = session_.run;
  // It is on disk before anything else can go wrong.
  Story pending = story;
  pending.mismatch = mismatch_to_json(mismatch);
  pending.compare = session_.rules_for(story.events);
  const std::string pending_id = one.pending_id = finding_id(mismatch, story.events);
  const std::string pending_file = store_ != nullptr ? store_->save(Store::Shelf::pending, pending_id, pending) : "";
  const auto show_pending = [&](const Judgement& judgement) {
    Finding finding = make_finding(session_, judgement);
    finding.story_file = pending_file;
    finding.found_after = one.found_after;
    checkpoint(&finding);
  };
  const bool is_familiar =
      session_.noisy_signatures.contains(mismatch.signature) || session_.knows_signature(mismatch.signature);
  if (!is_familiar) show_pending({.trace = {.story = story}, .mismatch = mismatch});

  run.say("confirming " + mismatch.signature);
  const bool is_last_word = !settings_.shrink || run.is_out_of_time();
  const Judgement first = confirm(session_, {.story = story,
                                             .suspect = mismatch,
                                             .attempts = is_last_word ? run.settings.attempts : 2,
                                             .quick = !is_last_word,
                                             .persistent = true});
  bool settled = false;
  if (first.kind == Judgement::Kind::reproduced && !is_last_word) {
    if (!is_familiar) show_pending(first);
    settled = shrink_and_report(one, first, run.settings.fresh);
  } else {
    settled = settle(one, first, false);
  }
  // After a second interrupt it stays there, for the next run to take up.
  if (store_ != nullptr && !run.is_interrupted(2)) store_->remove(Store::Shelf::pending, pending_id);
  if (!is_familiar) checkpoint();
  return settled;
}

bool Triage::shrink_and_report(Case one, const Judgement& confirmed, bool fresh) {
  const Plan& plan = session_.plan();
  Shrinker shrinker(session_, confirmed, fresh);
  // Long shots are for news: most stories with a known signature turn out to be duplicates.
  const bool is_news = !session_.knows_signature(confirmed.mismatch.signature);
  // The best story so far replaces the pending one, so that a run that is killed keeps it.
  size_t saved_length = confirmed.trace.story.events.size();
  const auto save_draft = [&](const Events& events) {
    if (store_ == nullptr || !is_news || std::exchange(saved_length, events.size()) == events.size()) return;
    Story draft = make_reproducer(session_, confirmed);
    draft.events = renumber(plan, events);
    draft.mismatch["step"] = events.size();
    store_->save(Store::Shelf::pending, one.pending_id, draft, &one.original);
  };
  // With many findings in hand, the time is better spent on the search.
  constexpr size_t most_thorough = 5;
  const bool thorough = is_news && session_.run.result.findings.size() < most_thorough;
  const Shrunk shrunk = shrinker.shrink({.thorough = thorough, .on_better = save_draft});
  const Story minimal = confirmed.trace.story.with_events(renumber(plan, shrunk.events));
  if (is_duplicate(*shrunk.verdict.mismatch, minimal)) return true;

  const auto neighbour = thorough && shrunk.minimal ? shrinker.neighbour_of(shrunk) : std::nullopt;
  one.replays += shrinker.replays();
  if (neighbour) pursue(one, minimal.with_events(neighbour->events), *neighbour->verdict.mismatch);
  if (has_enough() || (neighbour && is_duplicate(*shrunk.verdict.mismatch, minimal))) return true;

  const size_t attempts = session_.run.settings.attempts;
  const Judgement last = confirm(
      session_, {.story = minimal, .suspect = shrunk.verdict.mismatch, .attempts = attempts, .persistent = true});
  if (last.kind == Judgement::Kind::excused_by_new_rules) return true;
  switch (sequel_to_shrink(session_, confirmed, last, fresh)) {
    case Sequel::keep: return settle(one, last, shrunk.minimal && last.mismatch.step == minimal.events.size());
    case Sequel::shrink_as_flaky: return shrink_and_report(one, last, fresh);
    case Sequel::shrink_on_fresh: return shrink_and_report(one, confirmed, true);
    case Sequel::keep_unshrunk: break;
  }
  return settle(one,
                confirm(session_, {.story = confirmed.trace.playable_story(),
                                   .suspect = confirmed.mismatch,
                                   .attempts = attempts,
                                   .persistent = true}),
                false);
}

bool Triage::settle(const Case& one, const Judgement& judgement, bool minimal) {
  switch (judgement.kind) {
    case Judgement::Kind::reproduced:
      if (!is_duplicate(judgement.mismatch, make_reproducer(session_, judgement))) report(one, judgement, minimal);
      return true;
    case Judgement::Kind::noise:
      session_.count_noise(judgement.mismatch);
      if (judgement.mismatch.observed_in() != Contract::interface) ++stories_given_up_;
      std::erase_if(session_.run.result.unconfirmed,
                    [&](const Finding& other) { return other.mismatch.signature == judgement.mismatch.signature; });
      return false;
    case Judgement::Kind::absent: set_aside(one, judgement); return false;
    case Judgement::Kind::excused_by_new_rules: return false;
    case Judgement::Kind::cut_short:
      session_.run.doubt("the run was stopped while it was confirming a mismatch");
      break;
  }
  return false;
}

bool Triage::is_duplicate(const Mismatch& mismatch, const Story& story) {
  std::string id = finding_id(mismatch, story.events);
  const bool is_accepted = std::ranges::count(session_.accepted(), id, &AcceptedFinding::id) > 0;
  if (is_accepted || std::ranges::count(session_.run.result.findings, id, &Finding::id) > 0) {
    // The same finding by another road, which later stories need not be shrunk along again.
    std::set<std::string> signatures{mismatch.signature};
    for (const KnownDifference& known : *session_.options().known) {
      if (known.id == id) signatures.insert(known.signature);
    }
    for (const std::string& signature : signatures) session_.add_known({{id, signature, story.events, is_accepted}});
  } else if (!session_.is_known(mismatch, story.events, &id)) {
    return false;
  }
  session_.count_known(id);
  return true;
}

void Triage::report(const Case& one, const Judgement& judgement, bool minimal) {
  Finding finding = make_finding(session_, judgement);
  finding.original_length = one.original.events.size();
  finding.minimal = minimal;
  finding.replays = one.replays;
  finding.found_after = one.found_after;
  finding.history = "new";
  const Story story = make_reproducer(session_, judgement, minimal);
  session_.add_known(differences_of(finding.id, story, false));
  session_.run.say(fmt::format("found {}: {}", finding.id, headline(finding)), true);
  Finding& kept = session_.run.result.findings.emplace_back(std::move(finding));
  if (store_ == nullptr) return;
  Story original = one.original;
  original.compare = session_.rules_for(original.events);
  original.known = story.known;
  original.mismatch = nullptr;
  kept.story_file = store_->save(Store::Shelf::findings, kept.id, story, &original, &judgement.trace.logs);
  checkpoint();
}

void Triage::set_aside(const Case& one, const Judgement& judgement) {
  Run& run = session_.run;
  if (load_can_explain(session_.plan(), judgement.mismatch)) run.pace.back_off();
  auto& all = run.result.unconfirmed;
  const auto same = std::ranges::find(all, judgement.mismatch.signature,
                                      [](const Finding& other) { return other.mismatch.signature; });
  if (same != all.end()) ++same->count;
  if (same != all.end() || all.size() == most_unconfirmed) return;
  Finding& finding = all.emplace_back(make_finding(session_, judgement));
  finding.found_after = one.found_after;
  finding.steps.clear();  // they are of a run that did not show it
  if (store_ != nullptr)
    finding.story_file = store_->save(Store::Shelf::unconfirmed, finding.id, make_reproducer(session_, judgement));
}

}  // namespace ordeal
