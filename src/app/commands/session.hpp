#pragma once

#include "runner/real_runner.hpp"
#include "triage/context.hpp"

namespace ordeal {

// One run of one command: its ledger and its runner.
class Session {
 public:
  // `header` says what is being run, as far as that is known beforehand.
  Session(Result header, const RunSettings& settings, bool one_job)
      : ledger(std::move(header)), runner(settings, one_job), attempts_(settings.attempts), fresh_(settings.fresh) {}

  // With the plan's accepted findings, and no rule learned yet. Throws BadInput.
  Context context_for(const std::shared_ptr<const Plan>& plan);

  // Runs `work`. If ordeal's own machinery fails in it, that becomes a doubt of the run, and this gives false.
  bool guard(const std::function<void()>& work);

  Result finish();

  Ledger ledger;
  RealRunner runner;

 private:
  size_t attempts_;
  bool fresh_;
  Masks secrets_;
};

}  // namespace ordeal
