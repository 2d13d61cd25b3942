#pragma once

#include <deque>

#include "search/arguments.hpp"

namespace ordeal {

// Events of other stories, which this one is to follow. They get this story's ids, and now and then other values.
class Script {
 public:
  // What is to become of an event.
  enum class Use { play, prepare, keep_as_twin, junction };
  struct Line {
    Event event;
    Use use = Use::play;
  };

  Script(const Plan& plan, ArgumentSource& arguments, Dice& dice) : plan_(plan), arguments_(arguments), dice_(dice) {}

  // Stories of the corpus: whole or cut down, one or two in a row. `keeps_fault` says which of their faults may stay.
  void open_with_corpus(const Knowledge& knowledge, size_t most_events,
                        const std::function<bool(const Fault&)>& keeps_fault);
  // Its last event is to get that use.
  void add_recipe(const Events& recipe, Use use);

  size_t size() const { return lines_.size(); }
  void clear() { lines_.clear(); }
  // There must be one. `name` has to be called for it before the next is taken.
  Line take(const Situation& situation);
  // Says which id the latest event has in this story. Null if it was left out, and so is all that refers to it.
  void name(const Json& id);

 private:
  const Plan& plan_;
  ArgumentSource& arguments_;
  Dice& dice_;
  std::deque<Line> lines_;
  double share_of_new_values_ = 0;
  std::map<std::string, Json> ids_;
  Json latest_id_;  // as it was in its own story
};

}  // namespace ordeal
