#include "campaign/findings.hpp"

#include "openapi/meaning.hpp"
#include "replay/in_header.hpp"

namespace ordeal {
namespace {

// result.json repeats these, so it keeps only their ends; the log files have the rest.
constexpr size_t most_quoted_log = 4000;
constexpr size_t most_quoted_steps = 200;
constexpr size_t most_quoted_mismatches = 50;

Contract contract_of(const Plan& plan, const Mismatch& mismatch, const Events& events) {
  ActiveFaults active;
  for (const Event& event : events) active.apply(plan, event);
  return active.any_cleared() && active.faults().empty() ? Contract::recovery : mismatch.observed_in();
}

Events events_up_to(const Judgement& judgement) {
  const Events& played = judgement.trace.story.events;
  return {played.begin(), played.begin() + static_cast<ptrdiff_t>(std::min(judgement.mismatch.step, played.size()))};
}

std::vector<std::string> interface_changes(const Plan& plan, const Judgement& judgement) {
  const std::vector<Step>& steps = judgement.trace.recording.steps;
  if (judgement.mismatch.observed_in() != Contract::interface || steps.empty()) return {};
  std::vector<Mismatch> all = judgement.also;
  all.push_back(judgement.mismatch);
  std::vector<std::string> changes =
      openapi::describe_changes(member_or_null(steps.front().observations.old_side.value, "interface"), all);
  for (std::string& change : changes) change = apply_masks(change, plan.secrets);
  return changes;
}

}  // namespace

Finding make_finding(const Session& session, const Judgement& judgement) {
  const Events events = events_up_to(judgement);
  const Trace& trace = judgement.trace;
  Finding finding{.id = finding_id(judgement.mismatch, events),
                  .contract = contract_of(session.plan(), judgement.mismatch, events),
                  .mismatch = judgement.mismatch,
                  .also = judgement.also,
                  .faults = fault_names(events),
                  .seed = trace.story.seed,
                  .vars = apply_masks(trace.story.vars, session.plan().secrets),
                  .original_length = events.size(),
                  .length = events.size(),
                  .attempted = judgement.attempted,
                  .reproduced = judgement.reproduced,
                  .flaky = judgement.reproduced > 0 && judgement.is_flaky(),
                  .varies = judgement.varies,
                  .other_attempts = judgement.other_attempts,
                  .notes = judgement.notes,
                  .afterwards = trace.afterwards};
  std::ranges::move(interface_changes(session.plan(), judgement), std::back_inserter(finding.notes));
  if (!trace.crash_note.empty()) finding.notes.push_back(trace.crash_note);
  finding.also.resize(std::min(finding.also.size(), most_quoted_mismatches));
  const size_t end = std::min(judgement.mismatch.position + 1, trace.shown.size());
  finding.steps.assign(trace.shown.begin() + static_cast<ptrdiff_t>(end - std::min(end, most_quoted_steps)),
                       trace.shown.begin() + static_cast<ptrdiff_t>(end));
  for (const Role role : both_roles) {
    const std::string& log = trace.logs[role];
    finding.logs[role] = log.substr(log.size() > most_quoted_log ? log.find('\n', log.size() - most_quoted_log) + 1 : 0,
                                    most_quoted_log);
  }
  return finding;
}

Story make_reproducer(const Session& session, const Judgement& judgement, bool minimal) {
  Story story = judgement.trace.playable_story(judgement.mismatch.step);
  story.compare = session.rules_for(story.events);
  story.known.clear();
  for (const Excuse& excuse : judgement.trace.excused) {
    if (excuse.kind == Excuse::Kind::known || excuse.kind == Excuse::Kind::named_by_story)
      story.known.push_back(excuse.mismatch.signature);
  }
  story.mismatch = mismatch_to_json(judgement.mismatch);
  story.mismatch["minimal"] = minimal;
  if (judgement.is_flaky()) story.mismatch["flaky"] = true;
  // Where one side failed and the other did not, or the interface has changed, the rest is the same news.
  if (judgement.mismatch.decisive || judgement.mismatch.observed_in() == Contract::interface) {
    std::set<std::string> signatures;
    for (const Mismatch& other : judgement.also) signatures.insert(other.signature);
    if (!signatures.empty()) story.mismatch["with"] = signatures;
  } else if (is_in_header(judgement.mismatch)) {
    // Another framework changes a dozen headers at once. Confirming each by itself would leave no time to search.
    std::set<std::string> signatures;
    for (const Mismatch& other : judgement.also) {
      if (is_in_header(other)) signatures.insert(other.signature);
    }
    if (!signatures.empty()) story.mismatch["beside"] = signatures;
  }
  return story;
}

}  // namespace ordeal
