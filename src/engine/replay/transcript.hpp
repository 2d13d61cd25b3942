#pragma once

#include "replay/listener.hpp"

namespace ordeal {

// Keeps every step, to be compared with other runs and to be shown in a report.
class Transcript : public StepListener {
 public:
  Transcript(const Plan& plan, const Player& player, const Comparer& comparer)
      : plan_(plan), player_(player), comparer_(comparer) {}

  void on_step(const Step& step, const Ruling& ruling) override;
  void write_to(Trace& trace) override;

  ShownStep show(const Step& step) const;

 private:
  const Plan& plan_;
  const Player& player_;
  const Comparer& comparer_;
  std::vector<Step> steps_;
  std::vector<ShownStep> shown_;
};

// The steps of those events as a report has them: an overlap is one, and they are numbered as in a file.
std::vector<ShownStep> as_written(std::span<const ShownStep> steps, const Events& events);

// The news often comes after the first mismatch: did the side only fail a request, or is it dead? These events clear
// the faults and try a few operations.
Events events_after_mismatch(const Plan& plan, const Events& played, const ActiveFaults& active);

}  // namespace ordeal
