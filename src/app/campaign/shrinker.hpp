#pragma once

#include "campaign/confirm.hpp"
#include "shrink/shrink.hpp"

namespace ordeal {

// Shrinks a story whose mismatch has been confirmed, by replaying candidates on the session's workers.
class Shrinker {
 public:
  Shrinker(Session& session, const Judgement& confirmed, bool fresh);
  Shrinker(const Shrinker&) = delete;
  Shrinker& operator=(const Shrinker&) = delete;

  Shrunk shrink(const ShrinkSettings& settings);
  std::optional<Shrunk> neighbour_of(const Shrunk& shrunk);
  size_t replays() const { return replays_; }

 private:
  std::vector<Verdict> replay(const std::vector<Events>& candidates);

  Session& session_;
  Story story_;
  Verdict first_verdict_;
  PlayOptions options_;
  bool fresh_;
  size_t tries_;  // for each candidate
  size_t replays_ = 0;
  Trials trials_;
};

// What to do once the story that was shrunk from `start` has had its own hearing, `last`.
enum class Sequel {
  keep,
  shrink_as_flaky,  // it passed for steady, so candidates got one try each, and some will have been lost by chance
  shrink_on_fresh,  // what a wipe leaves behind may have led the shrink astray
  keep_unshrunk,    // or chance did, and the story as it was found still stands
};
Sequel sequel_to_shrink(const Session& session, const Judgement& start, const Judgement& last, bool was_fresh);

}  // namespace ordeal
