#pragma once

#include "judge/end.hpp"
#include "judge/excuse_log.hpp"
#include "judge/excuser.hpp"
#include "judge/one_of_old.hpp"

namespace ordeal {

// What the judge makes of one step.
struct Ruling {
  std::optional<End> end;  // empty if the story goes on
  ContractSet compared;    // the parts of the observation in which something was really compared
  // After a crash inside an operation: what new came back with. If the step's mismatches stand, that is only because
  // this run has not seen old give the same, and other runs of old may.
  std::optional<OneOfOld> recovery;
  std::vector<Excuse> excused;
};

struct JudgeSettings {
  std::optional<Role> only;  // one side alone, against `expect`
  std::shared_ptr<const Rules> learned;
  std::shared_ptr<const KnownDifferences> known;
};

// Turns the steps of one story into mismatches, in order, and says when the story is over.
class Judge {
 public:
  // `story` holds the events so far, and grows as they are played.
  Judge(const Plan& plan, const Story& story, const Json& vars, PerSide<Masks> masks, JudgeSettings settings);

  // The first state is no mismatch, but what differs in it is not the first event's doing.
  void take_start(const Step& start);
  Ruling consider(const Step& step);
  // For a side that did not start where the other did.
  End consider_failed_start(Role failed);
  // The places at which the step differs so far, but for what earlier steps have left behind. Nothing is remembered of
  // it.
  std::vector<Path> disagreements(const Step& step) const;

  // For a step that is only shown, and not judged.
  void label_ids(const Step& step) { comparer_.compare(step); }

  const Comparer& comparer() const { return comparer_; }
  // The mismatches that the story has walked past, each kind once.
  const std::vector<Excuse>& excused() const { return excused_; }
  const ExcuseLog& log() const { return log_; }

 private:
  std::vector<Mismatch> compare_past_excuses(const Step& step);
  bool is_allowed_by_old(const Step& step, const OneOfOld& oracle) const;
  std::optional<End> apply_excuses(const Step& step, std::vector<Mismatch> mismatches, Ruling& ruling);

  const Plan& plan_;
  const Story& story_;
  const Json& vars_;
  PerSide<Masks> masks_;
  JudgeSettings settings_;
  Comparer comparer_;
  Excuser excuser_{plan_, story_, vars_, *settings_.known};
  size_t pairs_before_step_ = 0;
  std::vector<Excuse> excused_;
  ExcuseLog log_{plan_, vars_};
};

// Whether the mismatch lies in what a side came back with after a crash, and so is for `OneOfOld` to judge.
bool is_about_recovery(const Mismatch& mismatch);

// Those of the mismatches that are still there when their step is compared under `learned`. One that can then no
// longer be judged is still there, and says so.
std::vector<Mismatch> still_differing(const Plan& plan, const Mismatched& seen, const Rules& learned);

}  // namespace ordeal
