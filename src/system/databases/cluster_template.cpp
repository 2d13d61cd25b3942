#include "databases/cluster_template.hpp"

#include <fcntl.h>
#include <fmt/format.h>

#include <mutex>

#include "core/bytes.hpp"
#include "databases/sql_connection.hpp"
#include "io/ports.hpp"
#include "io/run_command.hpp"

namespace ordeal {
namespace {

constexpr Duration longest_setup_step = std::chrono::minutes(10);
// The files of the two template databases are two thirds of a cluster's. Nobody may connect to those, so all copies can
// share them.
constexpr const char* client_rules =
    "host template1 all all reject\nhost all all 127.0.0.1/32 trust\nhost replication all 127.0.0.1/32 trust\n";

// Many servers run at once, each for a small database that is thrown away.
const std::map<std::string, std::string> usual_server_settings{{"shared_buffers", "16MB"},
                                                               {"max_wal_size", "16MB"},
                                                               {"min_wal_size", "2MB"},
                                                               {"wal_init_zero", "off"},
                                                               {"checkpoint_warning", "0"},
                                                               {"autovacuum", "off"},
                                                               {"jit", "off"},
                                                               {"max_logical_replication_workers", "0"},
                                                               {"timezone", "UTC"},
                                                               {"log_timezone", "UTC"},
                                                               {"lc_messages", "C"},
                                                               {"listen_addresses", "127.0.0.1"},
                                                               {"unix_socket_directories", ""},
                                                               // This kind lies in the data folder, and goes with it.
                                                               {"dynamic_shared_memory_type", "mmap"}};

std::string recipe_of_cluster(const PostgresSettings& settings) {
  std::string recipe = fmt::format("{}\n{}\n{}\n{}\n", settings.bin, settings.user, settings.database, settings.locale);
  for (const auto& [name, value] : settings.settings) recipe += fmt::format("{}={}\n", name, value);
  for (const auto& script : settings.init) recipe += fmt::format("{} {}\n", script.file, stable_hash(script.text));
  return recipe;
}

// The two oldest databases have the lowest numbers.
std::set<fs::path> template_databases(const fs::path& cluster) {
  std::map<unsigned long, fs::path> databases;
  for (const auto& entry : fs::directory_iterator(cluster / "base")) {
    if (const auto number = std::strtoul(entry.path().filename().c_str(), nullptr, 10); number > 0)
      databases[number] = entry;
  }
  return {databases.begin()->second, std::next(databases.begin())->second};
}

}  // namespace

const ClusterTemplate& ClusterTemplate::of(const PostgresSettings& settings) {
  static std::mutex mutex;
  static std::map<std::string, std::unique_ptr<ClusterTemplate>> made;  // null while it is being made
  const std::string recipe = recipe_of_cluster(settings);
  // Making it waits, and lets other tasks of this thread run, so the mutex cannot be held meanwhile.
  for (Backoff backoff;; backoff.wait()) {
    const std::scoped_lock lock(mutex);
    const auto [entry, is_new] = made.try_emplace(recipe);
    if (entry->second) return *entry->second;
    if (is_new) break;
  }
  try {
    auto cluster = std::make_unique<ClusterTemplate>(settings);
    const std::scoped_lock lock(mutex);
    return *(made[recipe] = std::move(cluster));
  } catch (...) {
    const std::scoped_lock lock(mutex);
    made.erase(recipe);
    throw;
  }
}

bool ClusterTemplate::are_alike(const PostgresSettings& one, const PostgresSettings& other) {
  return recipe_of_cluster(one) == recipe_of_cluster(other);
}

ClusterTemplate::ClusterTemplate(const PostgresSettings& settings) : programs_(settings.bin) {
  const fs::path& folder = folder_.path();
  programs_.find_way_to(folder);
  programs_.hand_over(folder);
  run("initdb",
      {programs_.command_line({"initdb", "--pgdata", folder, "--username", settings.user, "--auth=trust",
                               "--encoding=UTF8", "--locale", settings.locale, "--no-sync", "--wal-segsize=1"}),
       "/"});
  write_file(folder / "pg_hba.conf", client_rules);
  if (settings.database != "postgres" || !settings.init.empty()) fill(settings);
}

void ClusterTemplate::run(const std::string& what, const Command& command, std::string_view input) {
  constexpr size_t most_output = size_t{16} << 20U;
  CommandResult result = run_command(command, input, deadline_in(longest_setup_step), most_output);
  if (result.end == CommandResult::End::exited && result.exit == 0) return;
  // psql knows a script only as its input.
  replace_all(result.err, "psql:<stdin>:", what + ":");
  constexpr size_t longest_quoted = 1000;
  throw MachineryError(fmt::format("{} failed: {}\n{}", what, result.description,
                                   result.err.substr(result.err.size() - std::min(result.err.size(), longest_quoted))));
}

// Through psql, since what pg_dump writes needs it.
void ClusterTemplate::run_script(const std::string& connection, const fs::path& file, const std::string& text) const {
  run(file,
      {{programs_.folder() / "psql", "--no-psqlrc", "--quiet", "--set=ON_ERROR_STOP=1", "--output=/dev/null",
        "--file=-", connection},
       file.has_parent_path() ? file.parent_path() : "/"},
      text);
}

void ClusterTemplate::run_init(const PostgresSettings& settings, int port) const {
  for (const auto& [file, text] : settings.init)
    run_script(connection_text(port, settings.user, settings.database), file, text);
}

void ClusterTemplate::fill(const PostgresSettings& settings) const {
  const Port port(Port::For::service);
  const Descriptor nothing = checked(open("/dev/null", O_RDWR | O_CLOEXEC), "open /dev/null");
  const fs::path log = folder_.path() / "first.log";
  const Descriptor output =
      checked(open(log.c_str(), O_WRONLY | O_CREAT | O_CLOEXEC, S_IRUSR | S_IWUSR), "write a log");
  Process server({server_command(settings, folder_.path(), port.number(), false), "/"},
                 {nothing.get(), output.get(), output.get()});
  const auto printed = [&] { return read_file(log, size_t{1} << 16U).value_or(""); };
  const Deadline deadline = deadline_in(longest_setup_step);
  for (Backoff backoff; printed().find("ready to accept connections") == std::string::npos; backoff.wait()) {
    if (server.has_ended() || Clock::now() > deadline) throw MachineryError("PostgreSQL did not start:\n" + printed());
  }

  if (settings.database != "postgres") {
    run_script(connection_text(port.number(), settings.user, "postgres"), "CREATE DATABASE",
               fmt::format("CREATE DATABASE \"{}\"", settings.database));
  }
  run_init(settings, port.number());
  if (!server.stop(deadline_in(longest_setup_step)).is_gone)
    throw MachineryError("PostgreSQL did not stop after `init`");
  fs::remove(log);
}

void ClusterTemplate::copy_into(const fs::path& folder) const {
  const std::set<fs::path> shared = template_databases(folder_.path());
  programs_.hand_over(folder);
  for (fs::recursive_directory_iterator entry(folder_.path()), end; entry != end; ++entry) {
    const fs::path copy = folder / entry->path().native().substr(folder_.path().native().size() + 1);
    if (shared.contains(entry->path())) {
      entry.disable_recursion_pending();
      fs::create_directory_symlink(entry->path(), copy);
    } else if (entry->is_directory()) {
      fs::create_directory(copy, entry->path());
    } else {
      fs::copy_file(entry->path(), copy);
    }
    programs_.hand_over(copy);
  }
}

std::vector<std::string> ClusterTemplate::server_command(const PostgresSettings& settings, const std::string& folder,
                                                         int port, bool syncs) const {
  std::map<std::string, std::string> chosen = settings.settings;
  chosen.insert(usual_server_settings.begin(), usual_server_settings.end());
  for (const char* name : {"fsync", "full_page_writes"}) chosen.emplace(name, syncs ? "on" : "off");
  std::vector<std::string> words{"postgres", "-D", folder, "-p", std::to_string(port)};
  for (const auto& [name, value] : chosen) words.insert(words.end(), {"-c", fmt::format("{}={}", name, value)});
  return programs_.command_line(std::move(words));
}

}  // namespace ordeal
