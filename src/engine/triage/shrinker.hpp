#pragma once

#include "shrink/shrink.hpp"
#include "triage/confirm.hpp"

namespace ordeal {

// Shrinks a story whose mismatch has been confirmed, by having its candidates run.
class Shrinker {
 public:
  Shrinker(Context& context, const Confirmation& confirmed, bool fresh, Deadline until);
  Shrinker(const Shrinker&) = delete;
  Shrinker& operator=(const Shrinker&) = delete;

  Shrunk shrink(const ShrinkSettings& settings);
  std::optional<Shrunk> neighbour_of(const Shrunk& shrunk);
  size_t replays() const { return replays_; }

 private:
  RunRequest request_for(const Events& events) const;
  std::vector<Verdict> replay(const std::vector<Events>& candidates);

  Context& context_;
  Story story_;
  Verdict first_verdict_;
  PlayOptions options_;
  bool fresh_;
  Deadline until_;
  size_t tries_;  // for each candidate
  size_t replays_ = 0;
  Trials trials_;
};

}  // namespace ordeal
