#include "judge/judge.hpp"

#include "judge/oracles.hpp"

namespace ordeal {
namespace {

// Half an operation has no reply and only some of its effects, and `expect` tells of a whole one.
void drop_what_a_crash_cut_off(std::vector<Mismatch>& mismatches, const Interruption& interruption) {
  if (!interruption.was_midway) return;
  std::erase_if(mismatches, [&](const Mismatch& mismatch) {
    const bool is_missed_by_old = mismatch.side == role_name(Role::old_side);
    return !is_missed_by_old && !(interruption.is_over && is_about_recovery(mismatch));
  });
}

// A probe's headers may differ from the first event on, and would then end every story there.
bool leaves_sides_apart(const Mismatch& mismatch) {
  return mismatch.observed_in() == Contract::state && !mismatch.is_in_header();
}

std::vector<Mismatch> left_under(const Plan& plan, const JudgedStep& judged, const Aliases& paired,
                                 const std::vector<Mismatch>& mismatches, const Rules& learned) {
  struct Differing {
    PathPattern place;
    bool cannot_be_judged;
  };
  const auto places_under = [&](const Rules& rules) {
    Comparer comparer(plan, rules, judged.vars, judged.masks);
    comparer.take_as_paired(paired);
    if (judged.has_forked) comparer.take_as_forked();
    std::vector<Differing> places;
    for (const Mismatch& mismatch : find_mismatches(plan, comparer, judged.step, std::nullopt)) {
      if (auto place = PathPattern::parse(mismatch.general_path))
        places.push_back({std::move(*place), mismatch.cannot_be_judged});
    }
    return places;
  };
  const std::vector<Differing> before = places_under(*judged.learned);
  const std::vector<Differing> after = places_under(learned);
  std::vector<Mismatch> left;
  for (const Mismatch& mismatch : mismatches) {
    const auto covers_it = [&](const Differing& one) { return one.place.covers(mismatch.path); };
    const auto still = std::ranges::find_if(after, covers_it);
    // One that did not show under the earlier rules either is not known to be covered by the new ones.
    if (still == after.end() && std::ranges::any_of(before, covers_it)) continue;
    left.emplace_back(mismatch).cannot_be_judged = still != after.end() && still->cannot_be_judged;
  }
  return left;
}

}  // namespace

bool is_about_recovery(const Mismatch& mismatch) {
  return mismatch.side.empty() && mismatch.observed_in() != Contract::effects;
}

Judge::Judge(const Plan& plan, const Story& story, const Json& vars, PerSide<Masks> masks, JudgeSettings settings)
    : plan_(plan),
      story_(story),
      vars_(vars),
      masks_(std::move(masks)),
      settings_(std::move(settings)),
      comparer_(plan, *settings_.learned, vars, masks_) {}

Ruling Judge::consider(const Step& step) {
  Ruling ruling;
  pairs_before_step_ = comparer_.lens().aliases.size();
  const std::optional<Interruption>& crash = step.interruption;
  // Before this step pairs any ids, which might be the wrong ones.
  if (crash && crash->is_over && !crash->old_results.empty()) ruling.recovery.emplace(plan_, comparer_, step);

  std::vector<Mismatch> mismatches = find_mismatches(plan_, comparer_, step, settings_.only);
  if (!step.skipped && !settings_.only) {
    ruling.compared = comparer_.compared();
    log_.add_step(step, comparer_);
  }
  if (step.lone_argument && comparer_.lens().has_forked) {
    log_.add_skipped_after_fork(mismatches.front());
    mismatches.clear();
  }
  keep_known_names(step, mismatches);
  if (crash) drop_what_a_crash_cut_off(mismatches, *crash);

  bool has_parted = false;
  if (const auto& oracle = ruling.recovery) {
    // Even where the probes agree, what is synced, or hidden from them, may now differ by right.
    has_parted = crash->was_midway || std::ranges::any_of(mismatches, is_about_recovery);
    const auto allows_it = [&](const Observation& old) {
      return oracle->is_met_by(oracle->result_of(old, Role::old_side));
    };
    if (std::ranges::any_of(crash->old_results, allows_it)) std::erase_if(mismatches, is_about_recovery);
  }
  ruling.end = apply_excuses(step, std::move(mismatches));
  if (!ruling.end && has_parted) ruling.end = Parted{Parted::Cause::crash_inside_operation};
  return ruling;
}

// A finding that was stored as a difference between two bodies keeps its id, and what accepts it goes on doing so.
void Judge::keep_known_names(const Step& step, std::vector<Mismatch>& mismatches) const {
  BothSidesInput input(step, vars_, {&step.observations.old_side, &step.observations.new_side});
  const auto is_known = [&](const Mismatch& mismatch) {
    return member_or_null(story_.mismatch, "signature") == mismatch.signature.text() ||
           excuse_for(mismatch, step, input);
  };
  std::set<std::shared_ptr<const Mismatch>> renamed;
  std::vector<Mismatch> named;
  for (Mismatch& mismatch : mismatches) {
    if (!mismatch.as_text || !is_known(*mismatch.as_text)) {
      named.push_back(std::move(mismatch));
    } else if (renamed.insert(mismatch.as_text).second) {
      named.push_back(*mismatch.as_text);
    }
  }
  mismatches = std::move(named);
}

End Judge::consider_failed_start(Role failed) {
  const Step step;
  BothSidesInput input(step, vars_, {&step.observations.old_side, &step.observations.new_side});
  Mismatch mismatch = mismatch_of_start(plan_, story_, failed);
  auto excuse = excuse_for(mismatch, step, input);
  if (!excuse) return Mismatched{{std::move(mismatch)}};
  excused_.push_back(std::move(*excuse));
  return Parted{};
}

std::optional<Excuse> Judge::excuse_for(const Mismatch& mismatch, const Step& step, BothSidesInput& input) const {
  auto excuse = find_excuse(plan_, *settings_.known, story_, mismatch, step, input);
  if (excuse || step.lingers_after.empty() || mismatch.observed_in() != Contract::state) return excuse;
  // State that was excused after the last event is still there while the story lingers, under another signature.
  const auto earlier = std::ranges::find_if(excused_, [&](const Excuse& one) {
    return one.mismatch.general_path == mismatch.general_path &&
           one.mismatch.signature.kinds() == mismatch.signature.kinds();
  });
  return earlier == excused_.end() ? std::nullopt : std::optional(*earlier);
}

std::optional<End> Judge::apply_excuses(const Step& step, std::vector<Mismatch> mismatches) {
  if (mismatches.empty()) return std::nullopt;
  BothSidesInput input(step, vars_, {&step.observations.old_side, &step.observations.new_side});
  // With one side dead and the other not, everything after would differ too.
  bool has_parted =
      step.observations.old_side.outcome.shows_side_down() != step.observations.new_side.outcome.shows_side_down();
  std::vector<Mismatch> standing;
  for (Mismatch& mismatch : mismatches) {
    auto excuse = excuse_for(mismatch, step, input);
    if (!excuse) {
      standing.push_back(std::move(mismatch));
      continue;
    }
    if (excuse->is_acceptance()) log_.add_accepted(*excuse);
    has_parted = has_parted || (leaves_sides_apart(mismatch) && !mismatch.cannot_be_judged);
    const auto is_same = [&](const Excuse& earlier) {
      return earlier.id == excuse->id && earlier.mismatch.signature == excuse->mismatch.signature;
    };
    if (std::ranges::none_of(excused_, is_same)) excused_.push_back(std::move(*excuse));
  }
  if (standing.empty()) return has_parted ? std::optional<End>(Parted{}) : std::nullopt;
  const Lens& lens = comparer_.lens();
  return Mismatched{std::move(standing),
                    std::make_shared<JudgedStep>(step, vars_, masks_, settings_.learned, lens.has_forked,
                                                 lens.aliases.earliest(pairs_before_step_))};
}

std::vector<Path> Judge::disagreements(const Step& step) const {
  Comparer trial = comparer_;
  std::vector<Path> places;
  for (Mismatch& mismatch : find_mismatches(plan_, trial, step, settings_.only))
    places.push_back(std::move(mismatch.path));
  return places;
}

std::vector<Mismatch> still_differing(const Plan& plan, const Mismatched& seen, const Rules& learned) {
  if (!seen.step || seen.step->learned.get() == &learned) return seen.mismatches;
  // Ids may have been paired wrongly for want of these very rules, so the step is first compared by itself.
  std::vector<Mismatch> left = left_under(plan, *seen.step, {}, seen.mismatches, learned);
  if (left.empty() || seen.step->paired_before.size() == 0) return left;
  return left_under(plan, *seen.step, seen.step->paired_before, left, learned);
}

}  // namespace ordeal
