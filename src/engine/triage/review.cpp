#include "triage/review.hpp"

#include <fmt/format.h>

#include "triage/findings.hpp"

namespace ordeal {
namespace {

class Review {
 public:
  Review(Context& context, Ledger& ledger, Archive& archive, Triage& triage, const Story& header)
      : context_(context), ledger_(ledger), archive_(archive), triage_(triage), header_(header) {}

  void run() {
    for (const AcceptedFinding& finding : context_.book.accepted()) {
      if (finding.story && runs_same_programs(*finding.story) && !context_.runner.is_out_of_time() &&
          triage_.has_time_to_review())
        review_accepted(finding);
    }
    // Those that the review itself leaves pending are for the next run.
    const std::vector<Archive::Entry> pending = archive_.load(Archive::Shelf::pending);
    std::vector<Archive::Entry> findings = archive_.load(Archive::Shelf::findings);
    // A story may walk past other findings, so those that need none come first.
    std::ranges::stable_sort(findings, {},
                             [](const Archive::Entry& one) { return one.story ? one.story->known.size() : 0; });
    for (const Archive::Entry& entry : findings) {
      if (context_.book.is_accepted(entry.id) || !can_review(entry)) continue;
      ledger_.findings().empty() || triage_.has_time_to_review() ? review_finding(entry) : leave_for_later(entry);
    }
    for (const Archive::Entry& entry : pending) {
      if (can_review(entry)) review_pending(entry);
    }
    for (Sighting& sighting : sightings_) triage_.take(std::move(sighting));
    if (left_out_ > 0)
      ledger_.doubt(fmt::format(
          "the run ended before {} of the earlier findings and pending mismatches had been replayed", left_out_));
  }

 private:
  bool runs_same_programs(const Story& story) const { return story.self == header_.self && story.swap == header_.swap; }

  bool can_review(const Archive::Entry& entry) {
    if (!entry.story || mismatch_from_json(entry.story->mismatch).signature.empty()) {
      ledger_.doubt(fmt::format(
          "the earlier finding {} does not fit the plan, and was not replayed: {}. Mend {}, or delete its folder",
          entry.id, entry.story ? "it holds no mismatch" : entry.problem, entry.file));
      return false;
    }
    if (!runs_same_programs(*entry.story)) {
      ledger_.note(fmt::format(
          "the earlier finding {} was not replayed, since it was found with other `--self` or `--swap`", entry.id));
      return false;
    }
    const bool is_over = triage_.has_enough() || context_.runner.is_out_of_time();
    if (is_over) ++left_out_;
    return !is_over;
  }

  void review_accepted(const AcceptedFinding& finding) {
    constexpr size_t most_tries = 3;
    context_.runner.say("replaying the accepted finding " + finding.id, false);
    const Mismatch recorded = mismatch_from_json(finding.story->mismatch);
    RunRequest request{.plan = context_.plan,
                       .story = *finding.story,
                       .options = context_.book.options_for(*finding.story),
                       .fresh = context_.always_fresh,
                       .is_optional = true};
    request.options.interface_only = recorded.observed_in() == Contract::interface;
    request.options.compares_start = recorded.is_failed_start();
    // A rule in the plan may have come to excuse it first.
    const auto is_it = [&](const Excuse& excuse) {
      return excuse.id == finding.id || excuse.mismatch.signature == recorded.signature;
    };
    for (size_t tries = 0; tries < most_tries; ++tries) {
      Trace trace = context_.runner.run(request);
      const bool is_settled = !trace.why_void().empty() || std::ranges::any_of(trace.excused, is_it);
      if (auto sighting = sighting_in(trace, {triage_.seconds()})) sightings_.push_back(std::move(*sighting));
      if (is_settled) return;
    }
    ledger_.mark_stale(finding.id);
  }

  void review_finding(const Archive::Entry& entry) {
    context_.runner.say("replaying the earlier finding " + entry.id, false);
    Inquiry inquiry = inquiry_into_stored(context_, *entry.story);
    inquiry.attempts = triage_.means_now().attempts;
    const Ledger::Ticket ticket = ledger_.open(*inquiry.suspect());
    ledger_.close(ticket, decide(entry, inquiry));
    triage_.checkpoint();
  }

  // The run fails already, and has to get on with its search.
  void leave_for_later(const Archive::Entry& entry) {
    const Mismatch recorded = mismatch_from_json(entry.story->mismatch);
    Finding finding = make_finding(context_, {.trace = {.story = *entry.story}, .mismatch = recorded});
    finding.id = entry.id;
    finding.story_file = entry.file;
    finding.notes.emplace_back("an earlier run found it, and time did not allow it to be replayed");
    ledger_.show_meanwhile(ledger_.open(recorded), std::move(finding));
    context_.book.add_finding(entry.id, *entry.story);
  }

  // It has been confirmed once. Were each run to spend its few starts on doing that again, none would get any further.
  std::optional<Confirmation> look_in_a_hurry(const Inquiry& inquiry) {
    const TimeShare& share = triage_.time_share();
    std::optional<Confirmation> look =
        share.is_limited() ? look_again(context_, inquiry.story, *inquiry.suspect(), 1) : std::nullopt;
    if (!look || !look->mismatch.same_values(*inquiry.suspect()) || inquiry.attempts_if_absent > 0 ||
        !share.are_starts_costly(context_.attempts))
      return std::nullopt;
    look->attempted = look->reproduced = 1;
    look->notes.emplace_back("its attempt may have been on wiped processes; an earlier run confirmed it on fresh ones");
    return look;
  }

  Fate decide(const Archive::Entry& entry, const Inquiry& inquiry) {
    const Mismatch& recorded = *inquiry.suspect();
    if (const auto look = look_in_a_hurry(inquiry)) return Confirmed{still_there(entry, *look)};
    Confirmation confirmation = investigate(context_, {inquiry}).confirmation;
    // Another mismatch may now come first. Once that is known, the story can get past it.
    for (size_t detours = 0; confirmation.is_reproduced() && confirmation.mismatch.signature != recorded.signature;) {
      constexpr size_t most_detours = 4;
      const bool is_in_its_place = confirmation.mismatch.step >= recorded.step &&
                                   (confirmation.mismatch.step > recorded.step || is_only_one(confirmation, recorded));
      Trace trace = confirmation.trace;
      triage_.take(*sighting_in(trace, {triage_.seconds()}));
      // One that was flaky may just not have shown this time.
      if (is_in_its_place && inquiry.attempts_if_absent == 0)
        return fixed(entry, confirmation, "its story now shows another mismatch");
      if (++detours == most_detours || triage_.has_enough())
        return NotJudged{"in the earlier finding " + entry.id + ", another mismatch now comes first"};
      confirmation = investigate(context_, {inquiry}).confirmation;
    }
    if (confirmation.kind != Confirmation::Kind::absent)
      return fate_of(context_, confirmation, [&] { return still_there(entry, confirmation); });

    for (const Excuse& excuse : confirmation.trace.excused) {
      // What the story itself names is another finding, which has its own review.
      if (excuse.mismatch.signature == recorded.signature && !excuse.id.empty()) return fate_of(excuse);
    }
    if (const std::string why = why_not_gone(inquiry, confirmation); !why.empty())
      return NotJudged{fmt::format("it is the earlier finding {}, and {}", entry.id, why)};
    return fixed(entry, confirmation, "");
  }

  // Whether the step shows nothing with the recorded signature beside its first mismatch.
  static bool is_only_one(const Confirmation& confirmation, const Mismatch& recorded) {
    return std::ranges::count(confirmation.seen().mismatches, recorded.signature, &Mismatch::signature) == 0;
  }

  static Fate fixed(const Archive::Entry& entry, const Confirmation& confirmation, std::string remark) {
    return Fixed{{entry.file, entry.id, confirmation.attempted, 0, std::move(remark), false, entry.group}};
  }

  // Takes up a shrink that an earlier run had no time for. The finding keeps its id.
  std::optional<Conclusion> finish_shrinking(const Archive::Entry& entry, const Confirmation& confirmation) {
    const Casework::Means means = triage_.means_now();
    if (!means.shrink_until || !entry.story->earlier.empty() || !triage_.has_time_to_review()) return std::nullopt;
    Investigation investigation{{confirmation.trace.playable_story(), confirmation.seen(), means.attempts}};
    investigation.shrink_until = *means.shrink_until;
    investigation.prepare_to_shrink = [](const Confirmation& /*first*/) { return ShrinkSettings(); };
    Conclusion conclusion = investigate(context_, investigation);
    const Confirmation& last = conclusion.confirmation;
    if (!last.is_reproduced() || last.mismatch.signature != confirmation.mismatch.signature) return std::nullopt;
    Story story = make_reproducer(context_, last, conclusion.minimal);
    if (stored_finding_id(story) != entry.id) story.mismatch["id"] = entry.id;
    archive_.save(Archive::Shelf::findings, entry.id, story, {.logs = &last.trace.logs});
    triage_.ask_for_requirements(entry.id, std::move(story));
    return conclusion;
  }

  Finding still_there(const Archive::Entry& entry, const Confirmation& as_stored) {
    const bool was_minimal = member_or_null(entry.story->mismatch, "minimal") != Json(false);
    const std::optional<Conclusion> shrunk = was_minimal ? std::nullopt : finish_shrinking(entry, as_stored);
    const Confirmation& confirmation = shrunk ? shrunk->confirmation : as_stored;
    Finding finding = make_finding(context_, confirmation);
    finding.id = entry.id;
    finding.story_file = entry.file;
    finding.original_length = entry.original_length;
    finding.minimal = shrunk ? shrunk->minimal : was_minimal;
    finding.replays = shrunk ? shrunk->replays : 0;
    finding.found_after.seconds = triage_.seconds();
    finding.history = "still there";
    if (!shrunk) triage_.ask_for_requirements(entry.id, *entry.story);
    finding.earlier_group = entry.group;
    context_.book.add_finding(finding.id, make_reproducer(context_, confirmation));
    return finding;
  }

  // A failing run may leave dozens of stories that only waited for their turn, and a fix takes most of them away. Gives
  // how many runs on wiped processes have played the story to its end, or 0 unless all have.
  size_t count_clean_runs(const Story& story) {
    constexpr Duration time_for_each = std::chrono::milliseconds(300);
    const Deadline enough = context_.runner.now() + time_for_each;
    const RunRequest request{context_.plan, story, context_.book.options_for(story), context_.always_fresh};
    size_t runs = 0;
    for (; runs < 2 || (runs < attempts_for_a_sighting(context_) && context_.runner.now() < enough); ++runs) {
      const Trace trace = context_.runner.run(request);
      const auto is_it = [&](const Excuse& one) { return is_recorded_in(story, one.mismatch); };
      if (trace.ended<Completed>() == nullptr || trace.tally.stories == 0 || std::ranges::any_of(trace.excused, is_it))
        return 0;
    }
    return runs;
  }

  // Triage saves it again for as long as it is in hand, perhaps under another id.
  void review_pending(const Archive::Entry& entry) {
    const Mismatch recorded = mismatch_from_json(entry.story->mismatch);
    const bool may_be_gone =
        member_or_null(entry.story->mismatch, "waited") == true && ledger_.findings().empty() && recorded.step > 0;
    if (const size_t runs = may_be_gone ? count_clean_runs(*entry.story) : 0; runs > 0) {
      ledger_.enter(recorded, Fixed{{"", entry.id, runs, 0, "it was provisional, and its story no longer shows it"}});
      return archive_.remove(Archive::Shelf::pending, entry.id);
    }
    const bool is_saved_again = context_.book.id_for(recorded, entry.story->events) == entry.id &&
                                !find_known(*triage_.known_to_search(), {*entry.story}, recorded);
    triage_.take({*entry.story, {{recorded}}, {triage_.seconds()}});
    if (!is_saved_again) archive_.remove(Archive::Shelf::pending, entry.id);
  }

  Context& context_;
  Ledger& ledger_;
  Archive& archive_;
  Triage& triage_;
  const Story& header_;
  size_t left_out_ = 0;
  // What the stories of accepted findings showed besides. It waits until the earlier findings are known.
  std::vector<Sighting> sightings_;
};

}  // namespace

void review_earlier_findings(Context& context, Ledger& ledger, Archive& archive, Triage& triage, const Story& header) {
  Review(context, ledger, archive, triage, header).run();
}

}  // namespace ordeal
