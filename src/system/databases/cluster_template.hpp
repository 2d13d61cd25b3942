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
  explicit ClusterTemplate(const PostgresSettings& settings);

  void copy_into(const fs::path& folder) const;
  // The command that serves such a copy on loopback. Without `syncs`, its data outlives a kill, but not a power loss.
  std::vector<std::string> server_command(const PostgresSettings& settings, const std::string& folder, int port,
                                          bool syncs) const;

 private:
  static void run(const std::string& what, const Command& command, std::string_view input = {});
  void fill(const PostgresSettings& settings) const;

  PostgresPrograms programs_;
  ScratchFolder folder_{true};
};

}  // namespace ordeal
