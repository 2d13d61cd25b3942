#pragma once

#include <deque>

#include "plan/needs.hpp"
#include "search/arguments.hpp"
#include "search/histories.hpp"
#include "search/junction_picker.hpp"
#include "search/script.hpp"

namespace ordeal {

// Each technique can be turned off, so that its worth can be measured.
struct Techniques {
  bool swarm = true;      // each story uses a random subset of operations and faults
  bool depth = true;      // prefer operations that will succeed, in circumstances not yet tried
  bool sightings = true;  // send back values from old's replies
  bool corpus = true;     // extend and splice stories that reached something new
  bool aim = true;        // put faults where they will be felt, and retry what they hit
};

struct StorySettings {
  size_t length = 40;
  bool faults = true;
  bool disk_faults = true;  // false where the kernel forbids them
  Techniques techniques;
  const Fault* featured = nullptr;     // the story must try it, if its conditions allow
  const Operation* opening = nullptr;  // its first event, likewise
};

// Writes one story, an event at a time, as old's observations come in. Every random choice is made here.
class Generator {
 public:
  Generator(const Plan& plan, const StorySettings& settings, const Knowledge& knowledge, uint64_t seed);

  // The story's upgrade, if it has one. That is settled first, since the new side then starts as old.
  const Fault* upgrade() const { return upgrade_; }
  Needs needs() const;
  // Null when the story is over; else valid as long as the generator.
  const Event* next(const Situation& situation);
  // The operations that it has decided on, and not yet given.
  Events sequel() const;
  std::vector<EventContext> take_contexts() { return std::move(contexts_); }

 private:
  // generator.cpp: the course of a story
  void choose_swarm();
  void make_room_for_featured();
  std::optional<Event> follow_schedule(const Situation& situation);
  std::optional<Event> choose(const Situation& situation);
  std::optional<Event> heal(const Situation& situation);
  void catch_up(const Situation& situation);
  void learn_from(size_t at, const Situation& situation);
  void emit(Event event, const Situation& situation);
  size_t room() const { return settings_.length - std::min(written_.size(), settings_.length); }
  void prepare_junction();
  std::optional<Event> follow_script(const Situation& situation);

  // generator_operations.cpp
  std::optional<Event> draw_event(const Choice& choice, Event::Kind kind, const Situation& situation);
  std::optional<Event> take_opening(const Situation& situation);
  // With `link`, those known to call it are preferred.
  std::optional<Event> choose_operation(const Situation& situation, const std::string* link = nullptr);
  // Gives the first event of an overlap or a sweep around the operation, and plans the rest; or else nothing.
  std::optional<Event> begin_junction(const Event& operation, const Situation& situation, bool is_prepared = false);
  double chance_to_succeed(const EventContext& around) const;
  double appeal(const Event& event, const std::string* link) const;
  const std::vector<std::string>& links_called_by(const Event& event) const;
  bool is_allowed(const Event& event, const Situation& situation) const;

  // generator_faults.cpp
  std::optional<Event> while_calm(const Situation& situation);
  std::optional<Event> while_silenced(const Situation& situation);
  std::optional<Event> while_troubled(const Situation& situation);
  std::optional<Event> retry_victim(const Situation& situation);
  // One of the story's faults that `fits`, likelier the less it has been tried on `target`.
  std::optional<Event> choose_fault(const Situation& situation, const std::function<bool(const Fault&)>& fits,
                                    uint64_t target, double eagerness = 1e9);

  // generator_disk.cpp
  void choose_disk_faults();
  // The story's first disk fault when it is due, and after any, an operation that will meet it.
  std::optional<Event> steer_disk_fault(const Situation& situation);
  std::optional<Event> choose_writing_operation(const Situation& situation);

  const Plan& plan_;
  StorySettings settings_;
  const Knowledge& knowledge_;
  Dice dice_;
  ArgumentSource arguments_;
  Histories histories_;
  JunctionPicker junctions_;
  uint64_t junction_ = 0;  // whose two events are being given

  std::vector<const Operation*> operations_;
  std::vector<double> operation_weights_;  // cumulative
  std::vector<const Fault*> faults_;
  double fault_rate_ = 0;
  bool may_restart_ = false;    // else only where no restart has been tried yet
  double collection_size_ = 0;  // making more of a kind than this gets unlikely
  double most_successes_ = 0;   // of any one operation so far
  const Fault* upgrade_ = nullptr;
  std::optional<size_t> upgrade_at_;
  bool watches_disks_ = false;
  std::optional<size_t> disk_fault_at_;

  Script script_{plan_, arguments_, dice_};
  std::optional<Event> twin_;
  std::deque<Event> planned_;

  std::deque<Event> written_;
  size_t answered_ = 0;  // of those
  std::vector<EventContext> contexts_;
  const Event* latest_ = nullptr;
  std::optional<Event> victim_;  // the last operation that met a fault
  uint64_t victim_calls_ = 0;
  size_t operations_since_fault_ = 0;
  bool has_had_fault_ = false;
  uint64_t fault_target_ = 0;
  uint64_t last_cleared_ = 0;
  std::map<std::string, size_t> made_;  // offers, by kind
  size_t offers_counted_ = 0;
  std::set<uint64_t> tried_since_change_;
};

}  // namespace ordeal
