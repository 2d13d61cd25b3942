#pragma once

#include "shrink/gate.hpp"

namespace ordeal {

struct ShrinkSettings {
  bool exact = false;
  bool thorough = false;  // spend more replays on long shots
  std::function<void(const Events&)> on_better;
};

struct Shrunk {
  Events events;
  Verdict verdict;
  bool minimal = false;  // false if time ran out first
};

// The story with no event that can go and with simple arguments, whose first mismatch has the same signature.
Shrunk shrink_story(const Plan& plan, Trials& trials, const Events& events, const Verdict& verdict,
                    const ShrinkSettings& settings);

// A strictly shorter story near a minimal one that shows some other mismatch, often the same fault in plainer form.
std::optional<Shrunk> find_shorter_neighbour(const Plan& plan, Trials& trials, const Shrunk& shrunk);

}  // namespace ordeal
