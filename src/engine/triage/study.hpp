#pragma once

#include "envelopes/learner.hpp"
#include "triage/context.hpp"

namespace ordeal {

// Runs of one story, from which the book learns where old varies, and where new does not vary as old does.
// All that makes runs throws RerunFailed.
class Study {
 public:
  // Of `how`, it takes which sides run, and whether it is the interface that is read.
  Study(Context& context, Story story, const PlayOptions& how);

  // A run that was made for another reason. Only old's side of it is read.
  void add(Recording recording, bool is_fresh);
  size_t size() const { return samples_.size(); }

  // A few quick runs, on wiped processes where the plan has them. They do for clocks and tokens, and to see that
  // envelopes hold in this story too.
  void glance();
  // One more, late enough for a clock to show that ticks once a second.
  void glance_a_second_later();
  // On fresh processes, which any kind of envelope can be learned from.
  void look_closely(size_t least_runs = 2);
  // Learns from the runs so far, and makes more for as long as they leave a question open.
  void conclude();

 private:
  void run(size_t count, bool fresh, Duration later = {});
  void wait_a_second();
  bool has_slow_clock() const;
  Json find_background(const Path& calls);

  Context& context_;
  Story story_;
  PlayOptions options_;
  std::vector<Sample> samples_;
  size_t fresh_runs_ = 0;
  Deadline first_ended_;
  Deadline last_began_;
  std::optional<Json> idle_effects_;
};

// The one step of a sighting, as a run.
Recording recording_of(const JudgedStep& judged);

}  // namespace ordeal
