#pragma once

#include <cstddef>

#include "core/duration.hpp"

namespace ordeal {

// How many stories to keep in flight: one for each core, and more for as long as cores sit idle because
// stories are waiting out timeouts.
class Pace {
 public:
  // `fixed` is `--jobs`; 0 leaves it to the machine.
  explicit Pace(size_t fixed);

  size_t most() const { return most_; }
  size_t jobs() const { return jobs_; }
  // Call it often while that many stories are in flight.
  void adapt();
  // After a pause in the search, whose idle time says nothing.
  void resume();
  // A mismatch did not reproduce alone, so the load may have caused it.
  void back_off();

 private:
  size_t cores_;
  bool is_fixed_;
  size_t most_;
  size_t jobs_;
  Deadline since_;
  Duration idle_then_{};
};

}  // namespace ordeal
