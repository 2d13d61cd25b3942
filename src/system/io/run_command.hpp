#pragma once

#include "io/process.hpp"

namespace ordeal {

// What a command has left running in the background. Its output is read and dropped: it would block on a full pipe, and
// be killed by a closed one.
struct Leftover {
  Leftover(std::unique_ptr<Process> running, Stream own_out, Stream own_err);

  Stream out;
  Stream err;
  Task reading_out;
  Task reading_err;
  std::unique_ptr<Process> process;
};

struct CommandResult {
  enum class End { exited, not_started, timed_out, flooded };

  End end = End::exited;
  int exit = 0;
  std::string out;
  std::string err;
  std::string description;             // of how it ended
  std::unique_ptr<Leftover> leftover;  // null if it left nothing
};

// Runs a command to its end. More than `most_output` bytes on either stream ends it.
CommandResult run_command(const Command& command, std::string_view input, Deadline deadline, size_t most_output);

}  // namespace ordeal
