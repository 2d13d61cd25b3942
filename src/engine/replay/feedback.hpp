#pragma once

#include "replay/listener.hpp"
#include "replay/things.hpp"

namespace ordeal {

// What old has shown so far, as the generator and the plan's conditions see it.
class Feedback : public StepListener, public Situation {
 public:
  // Without `keeps_experiences` it serves the conditions alone.
  Feedback(const Plan& plan, const Player& player, const Comparer& comparer, const Json& vars, bool keeps_experiences)
      : plan_(plan), player_(player), comparer_(comparer), vars_(vars), keeps_experiences_(keeps_experiences) {}

  void on_step(const Step& step, const Ruling& ruling) override;
  void write_to(Trace& trace) override;

  const ActiveFaults& active_faults() const override { return player_.active_faults(); }
  const std::vector<Offer>& offers() const override { return offers_; }
  const std::vector<Experience>& experiences() const override { return experiences_; }
  bool has_ended() const override { return has_met_until_; }
  bool holds(const Query& condition) const override;
  std::vector<Json> picks(const Query& query) const override;
  bool holds_of(const Offer& offer, const Query& condition) const override {
    return things_.holds_of(offer, condition);
  }

  // Whether the event's `when` and `pick`s hold now.
  bool allows(const Event& event) const;

 private:
  const Yields& yields() const { return player_.observer(player_.lead()).yields(); }
  void update_view(const Step& step);

  const Plan& plan_;
  const Player& player_;
  const Comparer& comparer_;
  const Json& vars_;
  bool keeps_experiences_;

  std::vector<Offer> offers_;
  Things things_{plan_};
  std::vector<Experience> experiences_;
  uint64_t state_hash_ = 0;
  // Old's latest observation. What an event did not observe is carried over.
  Json view_ = Json::object();
  std::optional<QueryInput> view_input_;
  bool has_met_until_ = false;
};

}  // namespace ordeal
