#pragma once

#include "triage/context.hpp"

// Running a story again.
namespace ordeal {

// Thrown where a rerun that is needed says nothing of the sides.
class RerunFailed : public std::runtime_error {
  using std::runtime_error::runtime_error;
};

// A start can fail once for reasons that have nothing to do with the story, so such a run is made again.
// Throws RerunFailed.
std::vector<Trace> run_again(Context& context, const RunRequest& request, size_t count);
std::vector<Trace> run_fresh(Context& context, const Story& story, size_t count, const PlayOptions& options,
                             bool alone = false);

// Old alone, with every event played and recorded.
PlayOptions old_alone(const Context& context, const Story& story, size_t final_from);
// The story as it would begin so much later. One with a `now` would otherwise never see its clock differ.
Story begun_later(Story story, Duration by);

// Three runs of old for a fixture, the last of them late enough for clocks to show, from which the rule book learns
// what it can. It is in two parts, so that many lessons can wait out the same second. Throws RerunFailed.
class Lesson {
 public:
  Lesson(Context& context, Story story, PlayOptions options);
  // Gives the three runs.
  std::vector<Trace> finish();

 private:
  Context* context_;
  Story story_;
  PlayOptions options_;
  std::vector<Trace> runs_;
};

}  // namespace ordeal
