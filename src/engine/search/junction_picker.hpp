#pragma once

#include "search/script.hpp"

namespace ordeal {

// Puts overlaps and sweeps into one story, where they have been tried least.
class JunctionPicker {
 public:
  JunctionPicker(Draft& draft, bool is_on);

  // Now and then gives the script a way to the operation that most needs another junction.
  void prepare(Script& script);
  // The same operation, on things that a second run of the recipe has made.
  void keep_as_twin(const Event& operation) { twin_ = operation; }
  // Gives the first event of a junction around the operation, and plans the rest. Unless the story has been prepared
  // for it, that is mostly nothing, and the operation is sent as it is.
  std::optional<Event> begin_around(const Event& operation, bool is_prepared);

 private:
  struct Partner {
    Event event;
    uint64_t kind = 0;  // how it stands to the first
    double weight = 1;
  };
  struct Option {
    Events events;
    uint64_t key = 0;  // under which the knowledge counts its tries
    double weight = 0;
  };

  const Events* choose_recipe();
  std::vector<Option> options_around(const Event& operation);
  std::vector<Partner> copies_of(const Event& first);
  bool can_meet(const Operation& one, const Operation& other) const;
  double novelty_of(uint64_t key, double handicap) const;
  double head_start_of_copies(const std::string& operation) const;
  double handicap_of_absence(uint64_t choices, const PointBook::Seen& seen) const;
  double chance_to_matter(const Event& operation) const;
  Option best_overlap(const Event& first, const Partner& partner);
  std::optional<Option> best_sweep(const Event& operation);
  void add_reads(Events& events);

  Draft& draft_;
  const Plan& plan_ = draft_.plan;
  const Knowledge& knowledge_ = draft_.knowledge;
  Dice& dice_ = draft_.dice;
  bool overlaps_;
  bool sweeps_;
  std::optional<Event> twin_;
};

}  // namespace ordeal
