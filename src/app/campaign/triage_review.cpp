// The start of a later run: what became of the findings that are stored or accepted.

#include <fmt/format.h>

#include "campaign/triage.hpp"

namespace ordeal {

void Triage::review_earlier(const Story& header) {
  Run& run = session_.run;
  const auto runs_same_programs = [&](const Story& story) {
    return story.self == header.self && story.swap == header.swap;
  };
  for (const AcceptedFinding& finding : session_.accepted()) {
    if (finding.story && runs_same_programs(*finding.story) && !run.is_out_of_time()) review_accepted(finding);
  }
  if (store_ == nullptr) return;
  std::vector<Store::Shelved> earlier = store_->load(Store::Shelf::findings);
  // A story may walk past other findings, so those that need none come first.
  std::ranges::stable_sort(earlier, {},
                           [](const Store::Shelved& one) { return one.story ? one.story->known.size() : 0; });
  size_t left_out = 0;
  for (const Store::Shelved& shelved : earlier) {
    if (!shelved.story) {
      run.result.notes.push_back(fmt::format("the earlier finding {} does not fit the plan, and was not replayed: {}",
                                             shelved.id, shelved.problem));
    } else if (runs_same_programs(*shelved.story)) {
      has_enough() || run.is_out_of_time() ? void(++left_out) : review_finding(shelved);
    }
  }
  if (left_out > 0)
    run.doubt(fmt::format("the run ended before {} of the earlier findings had been replayed", left_out));
  for (const Store::Shelved& shelved : store_->load(Store::Shelf::pending)) {
    if (!shelved.story || !runs_same_programs(*shelved.story) || has_enough() || run.is_out_of_time()) continue;
    session_.add_rules(shelved.story->compare, false);
    const Trace trace = replay_once(*shelved.story, false);
    if (trace.cut_short || trace.start_failure) continue;
    if (trace.mismatches.empty()) store_->save(Store::Shelf::unconfirmed, shelved.id, *shelved.story);
    if (!trace.mismatches.empty()) take(trace, {run.seconds()});
    if (!run.is_interrupted(2)) store_->remove(Store::Shelf::pending, shelved.id);
  }
}

void Triage::review_accepted(const AcceptedFinding& finding) {
  constexpr size_t most_tries = 3;
  session_.run.say("replaying the accepted finding " + finding.id);
  session_.add_rules(finding.story->compare, false);
  for (size_t tries = 0; tries < most_tries; ++tries) {
    const Trace trace = replay_once(*finding.story, finding.story->events.empty());
    if (trace.cut_short || trace.start_failure || std::ranges::count(trace.excused, finding.id, &Excuse::id) > 0)
      return;
    // A rule in the plan may have come to excuse it first.
    const std::string signature = mismatch_from_json(finding.story->mismatch).signature;
    if (std::ranges::any_of(trace.excused,
                            [&](const Excuse& excuse) { return excuse.mismatch.signature == signature; }))
      return;
  }
  std::ranges::find(session_.run.result.accepted, finding.id, &Acceptance::id)->stale = true;
}

void Triage::review_finding(const Store::Shelved& shelved) {
  Run& run = session_.run;
  if (std::ranges::count(session_.accepted(), shelved.id, &AcceptedFinding::id) > 0) return;
  run.say("replaying the earlier finding " + shelved.id);
  session_.add_rules(shelved.story->compare, false);
  const Mismatch recorded = mismatch_from_json(shelved.story->mismatch);
  const bool interface = recorded.observed_in() == Contract::interface;
  // One that showed rarely must not be called fixed for hiding a few times.
  const bool was_flaky = member_or_null(shelved.story->mismatch, "flaky") == Json(true);
  const Judgement judgement = confirm(session_, {.story = *shelved.story,
                                                 .suspect = recorded,
                                                 .attempts = run.settings.attempts,
                                                 .interface = interface,
                                                 .persistent = was_flaky});
  if (judgement.kind == Judgement::Kind::cut_short) return;
  const bool shows = judgement.kind == Judgement::Kind::reproduced;
  if (shows && judgement.mismatch.signature == recorded.signature) {
    Finding finding = make_finding(session_, judgement);
    finding.id = shelved.id;
    finding.story_file = shelved.file;
    finding.original_length = shelved.original_length;
    finding.minimal = member_or_null(shelved.story->mismatch, "minimal") != Json(false);
    finding.found_after.seconds = run.seconds();
    finding.history = "still there";
    interface_is_settled_ = interface_is_settled_ || interface;
    session_.add_known(differences_of(finding.id, make_reproducer(session_, judgement), false));
    run.result.findings.push_back(std::move(finding));
    return checkpoint();
  }
  const auto is_recorded = [&](const Excuse& excuse) { return excuse.mismatch.signature == recorded.signature; };
  if (std::ranges::any_of(judgement.trace.excused, is_recorded)) return session_.count_excuses(judgement.trace.excused);
  run.result.fixed.push_back(
      {shelved.file, shelved.id, judgement.attempted, 0, shows ? "its story now shows another mismatch" : ""});
  if (shows && !interface) take(judgement.trace, {run.seconds()});
}

}  // namespace ordeal
