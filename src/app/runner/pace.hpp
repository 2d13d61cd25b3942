#pragma once

#include "core/duration.hpp"

namespace ordeal {

// How many stories to keep in flight: one for each core, and more for as long as cores sit idle because
// stories are waiting out timeouts.
class Pace {
 public:
  // A look at the machine: the time, and how long its cores have been idle so far, summed.
  struct Reading {
    Deadline at;
    Duration idle{};
  };

  // `fixed` is `--jobs`; 0 leaves it to the machine.
  Pace(size_t fixed, size_t cores);

  size_t most() const { return most_; }
  size_t jobs() const { return jobs_; }

  // Whether `adapt` would have any use for a reading now. `start_time` is that of fresh processes, or 0 if it is not
  // known yet.
  bool wants_reading(Deadline now, Duration start_time) const;
  // For while that many stories are in flight.
  void adapt(const Reading& reading);
  // After a pause in the search, whose idle time says nothing.
  void resume() { last_reading_.reset(); }
  // The load may have caused a mismatch or a failed start. The number comes back, slowly, if that does not recur.
  void back_off(Deadline now);

 private:
  size_t cores_;
  bool is_fixed_;
  size_t most_;
  size_t ceiling_;  // lower than `most_` after a back-off
  size_t jobs_;
  std::optional<Reading> last_reading_;
  Deadline calm_since_;
};

}  // namespace ordeal
