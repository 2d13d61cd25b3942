#include "databases/postgres_programs.hpp"

#include <fmt/format.h>
#include <glob.h>
#include <pwd.h>

#include "io/run_command.hpp"

namespace ordeal {
namespace {

struct Account {
  uid_t user;
  gid_t group;
};

// Not `postgres`, who owns the machine's real databases.
const Account& unprivileged_account() {
  static const Account account = [] {
    const passwd* entry = getpwnam("nobody");  // NOLINT(concurrency-mt-unsafe)
    if (entry == nullptr)
      throw MachineryError("PostgreSQL cannot run as root, and there is no user `nobody` to run it as");
    return Account{entry->pw_uid, entry->pw_gid};
  }();
  return account;
}

bool holds_postgres(const fs::path& folder) {
  return access((folder / "postgres").c_str(), X_OK) == 0 && access((folder / "initdb").c_str(), X_OK) == 0;
}

// The best first: what PATH leads to, the active conda environment, and then the newest of the system's.
std::vector<fs::path> usual_postgres_folders() {
  std::vector<fs::path> folders;
  std::error_code ignored;
  const Command on_path{{"initdb"}};
  if (const std::string initdb = on_path.find_program(); !initdb.empty())
    folders.push_back(fs::canonical(initdb, ignored).parent_path());
  if (const std::string prefix = on_path.variable("CONDA_PREFIX"); !prefix.empty())
    folders.push_back(fs::path(prefix) / "bin");
  glob_t found{};
  glob("/usr/{lib/postgresql/*,pgsql-*,libexec/postgresql*}{/bin,}", GLOB_BRACE, nullptr, &found);
  std::vector<fs::path> systems(found.gl_pathv, found.gl_pathv + found.gl_pathc);
  globfree(&found);
  std::ranges::sort(
      systems, [](const fs::path& left, const fs::path& right) { return strverscmp(left.c_str(), right.c_str()) > 0; });
  folders.insert(folders.end(), systems.begin(), systems.end());
  return folders;
}

}  // namespace

PostgresPrograms::PostgresPrograms(const std::string& bin) {
  const std::vector<fs::path> folders =
      bin.empty() ? usual_postgres_folders() : std::vector<fs::path>{bin, fs::path(bin) / "bin"};
  const auto found = std::ranges::find_if(folders, holds_postgres);
  if (found == folders.end()) {
    throw MachineryError(fmt::format(
        "{}. Install it with `apt-get install postgresql` or `micromamba install -c conda-forge postgresql`, or name "
        "the folder of `initdb` and `postgres` in the link's `bin`",
        bin.empty() ? "no PostgreSQL server was found" : "there is no PostgreSQL server in " + bin));
  }
  folder_ = *found;
}

std::vector<std::string> PostgresPrograms::command_line(std::vector<std::string> words) const {
  words.front() = folder_ / words.front();
  words.insert(words.begin(), launcher_.begin(), launcher_.end());
  return words;
}

void PostgresPrograms::hand_over(const fs::path& path) const {
  if (!launcher_.empty() && lchown(path.c_str(), unprivileged_account().user, unprivileged_account().group) != 0)
    throw_system_error("hand " + path.string() + " to the user `nobody`");
}

// A conda environment or $TMPDIR often lies in root's home, which `nobody` may not enter. Only then does the server
// keep one of root's rights: to read any file, or where a container has taken that away, to open any.
void PostgresPrograms::find_way_to(const fs::path& data_folder) {
  if (geteuid() != 0) return;
  std::string problem;
  for (const std::string right : {"", "dac_read_search", "dac_override"}) {
    launcher_ = {"setpriv", fmt::format("--reuid={}", unprivileged_account().user),
                 fmt::format("--regid={}", unprivileged_account().group), "--clear-groups"};
    if (!right.empty())
      launcher_.insert(launcher_.end(),
                       {"--securebits=+no_setuid_fixup", "--inh-caps=+" + right, "--ambient-caps=+" + right});
    Command trial{launcher_, "/"};
    trial.words.insert(trial.words.end(),
                       {"stat", fs::canonical(folder_ / "postgres"), folder_ / "postgres", data_folder});
    const CommandResult result = run_command(trial, "", deadline_in(std::chrono::seconds(30)), 1U << 16U);
    if (result.end == CommandResult::End::exited && result.exit == 0) return;
    if (problem.empty()) problem = result.err.empty() ? result.description : result.err;
  }
  throw MachineryError("PostgreSQL cannot run as root, and it cannot be run as `nobody` either: " + problem);
}

}  // namespace ordeal
