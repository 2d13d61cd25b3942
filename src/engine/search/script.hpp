#pragma once

#include "search/draft.hpp"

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
  using FaultFilter = std::function<bool(const Fault&)>;

  explicit Script(Draft& draft) : draft_(draft) {}

  // The whole of it, or its first part. `keeps_fault` says which of its faults may stay.
  void open_with_one_of(const std::vector<Events>& stories, const FaultFilter& keeps_fault);
  // Recipes that have an argument which one of the story's themes is about, one after another. They carry its literals
  // to every operation that might look at them. False if there are none.
  bool open_with_tour();
  // Most of its values stay, since it is not known which of them the way depends on.
  void add_way(const Events& way);
  // Its last event is to get that use.
  void add_recipe(const Events& recipe, Use use);

  size_t size() const { return lines_.size(); }
  void clear() { lines_.clear(); }
  // There must be one. `name` has to be called for it before the next is taken.
  Line take();
  // Says which id the latest event has in this story. Null if it was left out, and so is all that refers to it.
  void name(const Json& id);

 private:
  void leave_room_for_news();
  void add_any_write();
  std::set<std::string> themed_arguments_in(const Events& recipe);
  double share_redrawn(const Line& line, const Schema::Property& argument, const Json& value);

  Draft& draft_;
  std::deque<Line> lines_;
  double share_of_new_values_ = 0;
  std::map<std::string, Json> ids_;
  Json latest_id_;  // as it was in its own story
};

}  // namespace ordeal
