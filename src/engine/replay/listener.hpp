#pragma once

#include "judge/judge.hpp"
#include "play/player.hpp"
#include "replay/trace.hpp"

namespace ordeal {

// Keeps something of each step of a run. It has no say in how the run goes.
class StepListener {
 public:
  virtual ~StepListener() = default;

  // Once the judge has seen the step, so that its ids have their labels.
  virtual void on_step(const Step& step, const Ruling& ruling) = 0;
  virtual void write_to(Trace& trace) = 0;
};

}  // namespace ordeal
