#include "triage/triage.hpp"

#include <fmt/format.h>

#include "judge/judge.hpp"
#include "report/wording.hpp"
#include "triage/audit.hpp"
#include "triage/consequence.hpp"
#include "triage/findings.hpp"
#include "triage/requirements.hpp"
#include "triage/reruns.hpp"

namespace ordeal {
namespace {

constexpr size_t most_findings_in_one_story = 8;
// With many findings in hand, time is better spent on the search than on costly shrink passes.
constexpr size_t most_thorough_findings = 5;
// Each keeps a whole step in memory.
constexpr size_t most_unexplained = 50;
constexpr size_t most_waiting = 200;

// Whether a story can now get past a mismatch with this fate.
bool clears_the_way(const Fate& fate) {
  return !std::holds_alternative<NotJudged>(fate) && !std::holds_alternative<NotReproduced>(fate);
}

bool may_be_explained_later(const Fate& fate) {
  const auto* unjudged = std::get_if<NotJudged>(&fate);
  return std::holds_alternative<Noise>(fate) || (unjudged != nullptr && unjudged->is_too_rare);
}

}  // namespace

void Triage::take(Sighting sighting) {
  Story original = sighting.story;
  admit({.sighting = std::move(sighting), .original = std::move(original)});
  while (backlog_.size() > 0 && !can_wait()) work(backlog_.take_first());
  while (!without_requirements_.empty() && !can_wait()) find_requirements();
}

void Triage::admit(Case one) {
  enter_old_news(one);
  // The rest of a step is listed with the finding that was made of it.
  if (one.sighting.seen.mismatches.empty() || (one.taken_from_step > 0 && has_enough())) return;
  if (has_enough()) return ledger_.enter(one.mismatch(), NotJudged{std::string(past_most_findings)});
  if (one.taken_from_step == most_findings_in_one_story)
    return ledger_.enter(one.mismatch(), NotJudged{"its story had shown too many others"});
  if (backlog_.size() == most_waiting) return ledger_.enter(one.mismatch(), NotJudged{"too many others were waiting"});
  open(one);
  backlog_.add(std::move(one));
  known_to_search_.reset();
}

// Findings were made, and rules learned, while the story was in flight or since.
void Triage::enter_old_news(Case& one) {
  Sighting& sighting = one.sighting;
  std::vector<Mismatch>& mismatches = sighting.seen.mismatches;
  const std::shared_ptr<const KnownDifferences> all_known = known_to_search();
  ContractSet taken_along;
  std::erase_if(mismatches, [&](const Mismatch& mismatch) {
    const auto known = find_known(*all_known, {sighting.story}, mismatch);
    if (!known) return taken_along.has(mismatch.observed_in());
    if (one.counted.insert(known->id).second) ledger_.enter(mismatch, fate_of(*known));
    if (known->kind == Excuse::Kind::provisional) sighting.story.known.push_back(mismatch.signature);
    if (mismatch.decisive) taken_along = known->takes_along;
    return true;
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

// It is on disk before anything else can go wrong.
void Triage::open(Case& one) {
  const RuleBook& book = context_.book;
  const Mismatch& mismatch = one.mismatch();
  one.ticket = ledger_.open(mismatch);
  one.steady_since = context_.runner.now();
  one.pending_id = book.id_for(mismatch, one.sighting.story.events);
  one.is_new = !book.is_noisy(mismatch.signature) && !book.knows(mismatch.signature);
  const Finding shown =
      show_pending(context_, ledger_, archive_, one, {.trace = {.story = one.sighting.story}, .mismatch = mismatch});
  if (!one.is_new) return;
  // What does not wait may well be noise, and will be known for what it is in a moment.
  context_.runner.say("provisional: " + headline(shown), can_wait() && !one.shortcut && !may_be_consequence(mismatch));
  note_news();
}

bool Triage::work_if_due() {
  if (has_unsaved_news_) checkpoint();
  const bool is_urgent = backlog_.count_urgent() > 0;
  if (has_enough() || context_.runner.is_out_of_time() || !share_.allows_work(is_urgent)) return false;

  if (!is_urgent && !without_requirements_.empty()) {
    find_requirements();
  } else if (backlog_.size() > 0) {
    work(backlog_.take_first());
  } else {
    return false;
  }
  return true;
}

Casework::Means Triage::means_now() const {
  Casework::Means means{share_.attempts(context_.attempts, backlog_.count_urgent())};
  // The search ends with the last finding that is wanted, and needs no time kept for it.
  const bool is_last = settings_.max_findings == ledger_.findings().size() + 1;
  if (settings_.shrink)
    means.shrink_until = is_last ? Deadline::max() : share_.end_of_shrinking(ledger_.findings().empty());
  return means;
}

std::optional<Fate> Triage::advance(Case& one, std::optional<Confirmation>& confirmed) {
  if (has_enough()) return NotJudged{std::string(past_most_findings)};
  Casework::Means means = means_now();
  // Only a short story can show what a mismatch follows from.
  if (!means.shrink_until && may_be_consequence(one.mismatch()))
    means.shrink_until = share_.end_of_shrinking(ledger_.findings().empty());
  // Costly passes run only for a new signature: a known one is nearly always a duplicate.
  means.is_thorough = one.is_new && !one.shortcut && !may_be_consequence(one.mismatch()) &&
                      ledger_.findings().size() < most_thorough_findings &&
                      (!can_wait() || (share_.is_ample() && backlog_.count_urgent() == 0));
  means.wants_more = [this] { return !has_enough(); };
  means.checkpoint = std::bind_front(&Triage::note_news, this);
  means.on_saved = std::bind_front(&Triage::ask_for_requirements, this);
  means.take_neighbour = [this, &one](Sighting sighting) {
    Case neighbour{.sighting = std::move(sighting), .original = one.original};
    open(neighbour);
    std::optional<Fate> fate;
    for (std::optional<Confirmation> unused; !fate;) fate = advance(neighbour, unused);
    close(neighbour, std::move(*fate));
  };
  Casework work(context_, ledger_, archive_, one, std::move(means));
  // Telling a flaky mismatch from chance can take a hundred starts, and the verdict no longer hangs on it.
  const bool takes_turns = can_wait() && one.stage == Case::Stage::unsteady;
  const Deadline end_of_turn = takes_turns ? share_.end_of_turn(one.turns_used_up) : Deadline::max();
  const Deadline outer_turn = std::exchange(context_.end_of_turn, end_of_turn);
  std::optional<Fate> fate = work.advance();
  context_.end_of_turn = outer_turn;
  if (fate && std::holds_alternative<NotJudged>(*fate) && context_.runner.now() >= end_of_turn) {
    ++one.turns_used_up;
    fate.reset();
  }
  confirmed = work.confirmed();
  if (confirmed) backlog_.note_unavoidable(confirmed->mismatch.after);
  return fate;
}

void Triage::work(Case one) {
  std::optional<Confirmation> confirmed;
  std::optional<Fate> fate = advance(one, confirmed);
  // A new cause is seen through, since most of its cost is spent by now.
  const auto goes_on = [&] {
    return !can_wait() || (one.draft && !one.has_known_cause && !context_.runner.is_out_of_time());
  };
  while (!fate && goes_on()) fate = advance(one, confirmed);
  if (fate ? std::holds_alternative<DuplicateOf>(*fate) || std::holds_alternative<Consequence>(*fate)
           : one.has_known_cause)
    backlog_.note_old_news(one);
  if (const auto id = !fate && one.draft ? backlog_.merge_draft(one, context_.book) : std::nullopt) {
    // The rest of its step will be seen again.
    return close(one, DuplicateOf{*id});
  }
  known_to_search_.reset();
  if (!fate) {
    if (one.draft) show_pending(context_, ledger_, archive_, one, one.draft->confirmation);
    return backlog_.add(std::move(one));
  }
  const bool has_cleared_the_way = clears_the_way(*fate);
  close(one, std::move(*fate));
  if (has_cleared_the_way) take_rest_of_step(std::move(one), confirmed);
}

void Triage::close(Case& one, Fate fate) {
  const bool is_judged = !std::holds_alternative<NotJudged>(fate);
  const bool is_news = one.is_new || std::holds_alternative<Confirmed>(fate);
  if (may_be_explained_later(fate) && one.sighting.seen.step && unexplained_.size() < most_unexplained) {
    ledger_.close_for_now(one.ticket, std::move(fate));
    unexplained_.push_back(
        {one.ticket, one.sighting.story, {{one.mismatch()}, one.sighting.seen.step}, one.pending_id});
  } else {
    ledger_.close(one.ticket, std::move(fate));
  }
  // Otherwise it stays there, for the next run to take up. Cases with one signature and the same faults share a place.
  if (is_judged && !backlog_.has(one.pending_id)) archive_.remove(Archive::Shelf::pending, one.pending_id);
  known_to_search_.reset();
  if (is_news) note_news();
}

void Triage::take_rest_of_step(Case one, const std::optional<Confirmation>& confirmed) {
  Case rest{.sighting = std::move(one.sighting),
            .original = std::move(one.original),
            .taken_from_step = one.taken_from_step + 1,
            .counted = std::move(one.counted)};
  std::vector<Mismatch>& mismatches = rest.sighting.seen.mismatches;
  // What is now known in this step was counted with the mismatch that has just had its fate.
  const auto known = find_known(context_.book.known(), {rest.sighting.story}, mismatches.front());
  if (known) rest.counted.insert(known->id);
  if (!known) mismatches.erase(mismatches.begin());
  enter_old_news(rest);
  if (mismatches.empty()) return;
  const std::vector<Mismatch> none;
  const std::vector<Mismatch>& beside = confirmed ? confirmed->also : none;
  if (const auto same = std::ranges::find(beside, mismatches.front().signature, &Mismatch::signature);
      same != beside.end())
    rest.shortcut = Sighting{confirmed->trace.playable_story(), {{*same}}};
  admit(std::move(rest));
}

void Triage::ask_for_requirements(const std::string& id, Story story) {
  if (awaits_requirements(story)) without_requirements_.emplace_back(id, std::move(story));
}

void Triage::find_requirements() {
  auto [id, story] = std::move(without_requirements_.front());
  without_requirements_.pop_front();
  if (context_.runner.is_overdue()) return;
  add_requirements(context_, story);
  archive_.save(Archive::Shelf::findings, id, story, {});
}

std::shared_ptr<const KnownDifferences> Triage::known_to_search() {
  if (backlog_.size() == 0) return context_.book.options_for({}).known;
  if (!known_to_search_) {
    auto all = std::make_shared<KnownDifferences>(context_.book.known());
    std::ranges::move(backlog_.provisional(), std::back_inserter(*all));
    known_to_search_ = std::move(all);
  }
  return known_to_search_;
}

void Triage::audit(const Trace& trace, const Progress& found_after) {
  if (trace.claims.empty() || has_enough() || (can_wait() && !share_.allows_work(true))) return;
  const Story story = trace.playable_story();
  PlayOptions options{.interface_only = trace.tally.stories == 0};
  try {
    if (!ordeal::audit(context_, trace, options)) return;
    options.learned = context_.book.options_for(story).learned;
    options.known = known_to_search();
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

void Triage::finish() {
  const Runner& runner = context_.runner;
  while (!runner.is_out_of_time() && backlog_.size() > 0) work(backlog_.take_first());
  while (!without_requirements_.empty()) find_requirements();
  reconsider();
}

// Old may since have been seen to do what could not be judged at the time.
void Triage::reconsider() {
  for (const Unexplained& one : std::exchange(unexplained_, {})) {
    if (!still_differing(*context_.plan, one.seen, *context_.book.options_for(one.story).learned).empty()) continue;
    ledger_.close(one.ticket, ExcusedByRule{});
    archive_.remove(Archive::Shelf::pending, one.pending_id);
  }
}

// A result with many findings is slow to write, so what comes in a burst is saved together, before the next work.
void Triage::note_news() {
  has_unsaved_news_ = true;
  if (!can_wait()) checkpoint();
}

void Triage::checkpoint() {
  has_unsaved_news_ = false;
  ledger_.set_time(context_.runner.work_times());
  archive_.save_result(ledger_.result(Ledger::Standing::under_way, seconds()));
}

}  // namespace ordeal
