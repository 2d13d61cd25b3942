#include "io/process_table.hpp"

#include <dirent.h>
#include <fcntl.h>
#include <sched.h>

#include <array>
#include <cinttypes>
#include <cstring>
#include <fstream>
#include <memory>
#include <sstream>

#include "os/descriptor.hpp"

namespace ordeal {

std::optional<ProcessStatus> status_of(pid_t process) {
  const Descriptor file(open(("/proc/" + std::to_string(process) + "/stat").c_str(), O_RDONLY | O_CLOEXEC));
  std::array<char, 512> text{};
  if (!file || read(file.get(), text.data(), text.size() - 1) <= 0) return std::nullopt;
  // The name before it may hold anything, brackets included.
  const char* fields = std::strrchr(text.data(), ')');
  ProcessStatus status;
  char state = 0;
  unsigned flags = 0;
  uint64_t system_ticks = 0;
  if (fields == nullptr || std::sscanf(fields, ") %c %d %*d %*d %*d %*d %u %*u %*u %*u %*u %" SCNu64 " %" SCNu64,
                                       &state, &status.parent, &flags, &status.cpu_ticks, &system_ticks) != 5) {
    return std::nullopt;
  }
  constexpr unsigned exiting_flag = 4;
  constexpr unsigned forked_without_exec_flag = 0x40;
  status.is_plain_fork = (flags & forked_without_exec_flag) != 0;
  status.is_running = state == 'R' || state == 'D';
  status.is_exiting = state == 'Z' || (flags & exiting_flag) != 0;
  status.cpu_ticks += system_ticks;
  return status;
}

void ProcessTree::refresh() {
  std::map<pid_t, Entry> listed;
  const std::unique_ptr<DIR, int (*)(DIR*)> folder(opendir("/proc"), closedir);
  while (const dirent* entry = folder ? readdir(folder.get()) : nullptr) {
    const auto process = static_cast<pid_t>(std::strtol(entry->d_name, nullptr, 10));
    if (process > 0) listed.emplace_hint(listed.end(), process, Entry{entry->d_ino});
  }
  const auto is_unchanged = [&](pid_t process) {
    const auto before = processes_.find(process);
    const auto now = listed.find(process);
    return before != processes_.end() && now != listed.end() && before->second.inode == now->second.inode;
  };
  for (auto& [process, entry] : listed) {
    const bool is_known = is_unchanged(process);
    if (is_known) entry.parent = processes_[process].parent;
    // An orphan has been given another parent.
    if (!is_known || (entry.parent != 0 && !is_unchanged(entry.parent)))
      entry.parent = status_of(process).value_or(ProcessStatus{.parent = -1}).parent;
  }
  processes_ = std::move(listed);
}

std::vector<pid_t> ProcessTree::descendants_of(pid_t ancestor) {
  refresh();
  std::multimap<pid_t, pid_t> children;
  for (const auto& [process, entry] : processes_) children.emplace(entry.parent, process);
  std::vector<pid_t> found{ancestor};
  for (size_t at = 0; at < found.size(); ++at) {
    const auto [begin, end] = children.equal_range(found[at]);
    for (auto child = begin; child != end; ++child) found.push_back(child->second);
    children.erase(begin, end);
  }
  return {found.begin() + 1, found.end()};
}

size_t usable_cores() {
  cpu_set_t allowed;
  size_t cores = sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? static_cast<size_t>(CPU_COUNT(&allowed)) : 1;
  size_t quota = 0;
  size_t period = 0;
  if (std::ifstream("/sys/fs/cgroup/cpu.max") >> quota >> period && period > 0)
    cores = std::min(cores, (quota + period - 1) / period);
  return std::max<size_t>(cores, 1);
}

Duration idle_core_time() {
  cpu_set_t allowed;
  if (sched_getaffinity(0, sizeof allowed, &allowed) != 0) return {};
  std::ifstream file("/proc/stat");
  int64_t ticks = 0;
  for (std::string line; std::getline(file, line) && line.starts_with("cpu");) {
    size_t core = 0;
    std::array<int64_t, 5> spent{};
    if (line[3] != ' ' &&
        std::istringstream(line.substr(3)) >> core >> spent[0] >> spent[1] >> spent[2] >> spent[3] >> spent[4] &&
        CPU_ISSET(core, &allowed)) {
      ticks += spent[3] + spent[4];
    }
  }
  return Duration(std::chrono::seconds(1)) / sysconf(_SC_CLK_TCK) * ticks;
}

}  // namespace ordeal
