#pragma once

#include <list>

#include "core/observation.hpp"
#include "io/family.hpp"
#include "io/loop.hpp"
#include "io/run_command.hpp"
#include "side/client.hpp"
#include "side/log.hpp"

namespace ordeal {

// What runs for one service: its main process, whatever its commands have left in the background, and their output.
class ServiceProcess {
 public:
  explicit ServiceProcess(Log& log) : log_(log) {}

  // Gives why it could not be run; empty if it runs. With `over_pipes`, that client gets its stdin and stdout.
  std::string launch(const Command& command, Client* over_pipes);
  // Null while none has been launched, or once it has been killed.
  Process* main() const { return process_.get(); }

  // Runs a command to its end. What it leaves in the background lives as long as the main process does.
  CommandResult run(const Command& command, std::string_view input, Duration timeout);
  bool has_leftovers();

  // SIGTERM, and SIGKILL after `grace`. Gives how it ended: an empty reply if cleanly.
  Reply stop(Duration grace);
  void kill();
  // Begins its end, and does not wait.
  void abandon();

  // Until it has used no CPU for a moment.
  void wait_until_idle(Deadline deadline) const;
  Family family(bool only_if_asleep) const;

  Log& log();

 private:
  Log& log_;
  // In the order that lets each outlive what uses it.
  std::optional<Stream> output_;
  std::optional<Task> output_reader_;
  std::unique_ptr<Process> process_;
  std::list<std::unique_ptr<Leftover>> leftovers_;
};

}  // namespace ordeal
