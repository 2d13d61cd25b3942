#pragma once

#include "databases/postgres_programs.hpp"
#include "io/scratch.hpp"
#include "plan/link.hpp"

namespace ordeal {

// A PostgreSQL data folder as initdb and the link's `init` leave it. That takes as long as hundreds of events, so it is
// made once in a process, and every server starts on a copy.
class ClusterTemplate {
 public:
  // Makes it, or waits for the task or thread that is doing so. Throws MachineryError.
  static const ClusterTemplate& of(const PostgresSettings& settings);
  static bool are_alike(const PostgresSettings& one, const PostgresSettings& other);
  explicit ClusterTemplate(const PostgresSettings& settings);

  void copy_into(const fs::path& folder) const;
  // The command that serves such a copy on loopback. Without `syncs`, its data outlives a kill, but not a power loss.
  std::vector<std::string> server_command(const PostgresSettings& settings, const std::string& folder, int port,
                                          bool syncs) const;
  // Runs the link's `init` on the server at that port.
  void run_init(const PostgresSettings& settings, int port) const;

 private:
  static void run(const std::string& what, const Command& command, std::string_view input = {});
  void run_script(const std::string& connection, const fs::path& file, const std::string& text) const;
  void fill(const PostgresSettings& settings) const;

  PostgresPrograms programs_;
  ScratchFolder folder_{true};
};

}  // namespace ordeal
