#pragma once

#include "replay/listener.hpp"

namespace ordeal {

// Counts what one story exercised, and which contracts it really compared.
class TallyKeeper : public StepListener {
 public:
  TallyKeeper(const Plan& plan, Player& player, const Lens& lens, const Json& vars)
      : plan_(plan), player_(player), lens_(lens), vars_(vars) {}

  void on_step(const Step& step, const Ruling& ruling) override;
  void write_to(Trace& trace) override;

  // Without faults and probes, which are counted at the end.
  const Tally& so_far() const { return tally_; }

 private:
  void count_contracts(const Step& step, const Ruling& ruling);
  void count_operation(const Step& step);
  void count_goals(const Step& step);

  const Plan& plan_;
  Player& player_;
  const Lens& lens_;
  const Json& vars_;
  Tally tally_;
  Duration operation_time_{};
};

}  // namespace ordeal
