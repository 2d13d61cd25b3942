#pragma once

#include "replay/listener.hpp"

namespace ordeal {

// Counts the hold points and the calls of each operation, and which of them a story has tried. They are new's: a race
// of new's lies between two of its own calls, wherever old's are.
class PointTally : public StepListener {
 public:
  PointTally(const Plan& plan, const Player& player) : plan_(plan), player_(player) {}

  void on_step(const Step& step, const Ruling& ruling) override;
  void write_to(Trace& trace) override;

 private:
  void count_sweeps(const Step& step);
  void list_points(const Step& step);

  const Plan& plan_;
  const Player& player_;
  std::optional<Hold> hold_;  // of the overlap whose second step is to come
  PointCounts holds_;
  PointCounts sweeps_;
};

}  // namespace ordeal
