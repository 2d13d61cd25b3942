#pragma once

#include "replay/play.hpp"

namespace ordeal {

// How far one side of a run is from another run of old.
struct Distance {
  size_t decisive = 0;  // mismatches in which one succeeded and the other did not, or the like
  size_t all = 0;

  bool is_none() const { return all == 0; }
  auto operator<=>(const Distance&) const = default;
};

// Judges the steps of `seen`'s side `role` against old's in `other`, as if the two had run side by side, and as far as
// `other` goes. Both must have their recordings.
Distance distance_between(const Plan& plan, const PlayOptions& options, const Trace& seen, Role role,
                          const Trace& other);

}  // namespace ordeal
