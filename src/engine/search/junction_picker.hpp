#pragma once

#include "search/knowledge.hpp"

namespace ordeal {

// Puts overlaps and sweeps into one story, where they have been tried least.
class JunctionPicker {
 public:
  // What it needs of the story so far.
  struct Means {
    std::function<std::optional<Event>(const Choice&, Event::Kind)> draw;
    std::function<double(const Event&)> chance_to_succeed;
    bool is_prepared = false;   // the story has followed a recipe to get here
    std::optional<Event> twin;  // the same operation, on things that a second run of the recipe has made
  };
  struct Pick {
    Events events;     // the junction, and then what looks at its result
    uint64_t key = 0;  // under which the knowledge counts its tries
  };

  // Some stories get none.
  JunctionPicker(const Plan& plan, const Knowledge& knowledge, Dice& dice, bool with_faults);

  bool is_on() const { return overlaps_ || sweeps_; }
  // For a story that must try this fault.
  void insist_on_sweeps() { sweeps_ = true; }
  // A way to the operation that most needs another junction. Null while none is known.
  const Events* choose_recipe();
  bool wants_twin(const Event& operation);
  // Mostly empty: the operation is then sent as it is.
  std::optional<Pick> around(const Event& operation, const Means& means);

 private:
  struct Partner {
    Event event;
    uint64_t kind = 0;  // how it stands to the first
    double weight = 1;
  };
  struct Option {
    Pick pick;
    double weight = 0;
  };

  std::vector<Partner> copies_of(const Event& first, const Means& means);
  std::optional<Event> on_same_things(const Event& first, const Operation& other, const Means& means);
  bool can_meet(const Operation& one, const Operation& other) const;
  bool only_reads(const std::string& operation) const;
  double novelty_of(uint64_t key, double handicap) const;
  Option best_overlap(const Event& first, const Partner& partner, const Means& means);
  std::optional<Option> best_sweep(const Event& operation, const Means& means);
  void add_reads(Events& events, const Means& means);

  const Plan& plan_;
  const Knowledge& knowledge_;
  Dice& dice_;
  bool overlaps_ = false;
  bool sweeps_ = false;
};

}  // namespace ordeal
