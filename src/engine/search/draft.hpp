#pragma once

#include <deque>

#include "search/arguments.hpp"
#include "search/histories.hpp"
#include "search/story_settings.hpp"

namespace ordeal {

// A story that is being written, and the means to add to it. All parts of the generator share one.
class Draft {
 public:
  Draft(const Plan& own_plan, const StorySettings& own_settings, const Knowledge& so_far, uint64_t seed);

  // Takes in what old has made of the events so far. Nothing below may be asked before the first call.
  void catch_up(const Situation& situation);
  const Situation& situation() const { return *situation_; }
  const ActiveFaults& active() const { return situation_->active_faults(); }

  // With new arguments. Empty if the story does not allow it just now.
  std::optional<Event> draw(const Operation& operation);
  std::optional<Event> draw(const Fault& fault);
  // With new arguments, but on the things of `model`, as far as it takes such.
  std::optional<Event> draw_on_things_of(const Event& model, const Operation& operation);
  std::optional<Event> draw_wait();
  bool allows(const Event& event) const;
  // One for each operation that is known to change something.
  std::vector<const Events*> draw_recipes_of_writes();

  EventContext context_of(const Event& operation) const;
  double chance_to_succeed(const EventContext& around) const;

  // Gives it its id. The reference is valid as long as the draft.
  const Event& write(Event event);

  const std::deque<Event>& events() const { return events_; }
  const std::vector<EventContext>& contexts() const { return contexts_; }
  // Null before the first.
  const Event* latest() const { return events_.empty() ? nullptr : &events_.back(); }
  bool is_after(Event::Kind kind) const { return !events_.empty() && events_.back().kind == kind; }
  // Null until old has answered that event.
  const Experience* latest_experience() const;
  size_t room() const { return settings.length - std::min(events_.size(), settings.length); }
  bool has_room_for_fault() const;
  // As far as the settings allow.
  void lengthen_to(size_t length);
  size_t things_made(const std::string& kind) const { return made_.contains(kind) ? made_.at(kind) : 0; }
  bool has_made_nothing() const { return made_.empty(); }
  // Whether the same has been tried since the state last changed.
  bool was_just_tried(const EventContext& around) const { return tried_since_change_.contains(around.whole); }

  const Plan& plan;
  const Knowledge& knowledge;
  StorySettings settings;
  Dice dice;
  ArgumentSource arguments{dice, knowledge, settings.techniques};
  // Events that have been decided on, and come before any new choice.
  std::deque<Event> planned;
  // What is to be noted with the next event that is written.
  struct {
    uint64_t fault_target = 0;
    uint64_t junction = 0;  // it stays for both events of one
    std::vector<uint64_t> ventures;
  } marks;

 private:
  bool is_too_early_for(const Operation& operation) const;
  std::optional<Event> draw_choice(const Choice& choice, Event::Kind kind);
  void learn_from(size_t at);

  const Situation* situation_ = nullptr;
  Histories histories_;
  std::deque<Event> events_;
  std::vector<EventContext> contexts_;
  size_t answered_ = 0;
  size_t offers_counted_ = 0;
  std::map<std::string, size_t> made_;
  std::set<uint64_t> tried_since_change_;
  uint64_t last_cleared_ = 0;
};

// The arguments of an operation that take a thing, and the kind that one of them takes.
std::vector<const Schema::Property*> things_among(const Operation& operation);
inline const std::string& kind_of(const Schema::Property* thing) { return thing->schema->resolved().name; }
inline bool yields_kind(const Operation& operation, const std::string& kind) {
  return std::ranges::count(operation.calls.old_side.yields, kind, &Call::Yield::kind) > 0;
}

}  // namespace ordeal
