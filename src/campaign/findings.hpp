#pragma once

#include "campaign/confirm.hpp"
#include "shrink/shrink.hpp"

namespace ordeal {

// A finding as reports show it, but for where it is stored and how it was found.
Finding make_finding(const Session& session, const Judgement& judgement);

// The reproducer: the events up to the mismatch, the mismatch, and the rules and excuses that it needs.
Story make_reproducer(const Session& session, const Judgement& judgement, bool minimal = false);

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

}  // namespace ordeal
