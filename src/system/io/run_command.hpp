#pragma once

#include "io/process.hpp"

namespace ordeal {

struct CommandResult {
  enum class End { exited, not_started, timed_out, flooded };

  End end = End::exited;
  int exit = 0;
  std::string out;
  std::string err;
  std::string description;            // of how it ended
  std::unique_ptr<Process> leftover;  // what it left running in the background, if anything
};

// Runs a command to its end. More than `most_output` bytes on either stream ends it.
CommandResult run_command(const Command& command, std::string_view input, Deadline deadline, size_t most_output);

}  // namespace ordeal
