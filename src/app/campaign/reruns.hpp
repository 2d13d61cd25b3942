#pragma once

#include "campaign/session.hpp"

// Running a story again, on fresh processes.
namespace ordeal {

// A start can fail once for reasons that have nothing to do with the story. If one fails again, throws NeverStarted.
std::vector<Trace> run_fresh(Session& session, const Story& story, size_t count, const PlayOptions& options);

// Every event is played and recorded.
PlayOptions old_alone(const Session& session, bool with_interface, size_t final_from);

// The story as it would begin so much later. One with a `now` would otherwise never see its clock differ.
Story begun_later(Story story, Duration by);

// Runs old alone three times, the last after `noise_interval`, for each story, and learns what it can.
// Gives those runs: three for each story.
std::vector<Trace> calibrate(const std::vector<std::pair<Session*, Story>>& stories, bool with_interface,
                             size_t final_from);

}  // namespace ordeal
