#include "io/family.hpp"

#include <dirent.h>
#include <fcntl.h>
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <filesystem>
#include <memory>
#include <sstream>

#include "io/process_table.hpp"
#include "os/descriptor.hpp"

namespace ordeal {
namespace {

std::string read_proc_file(int folder, const std::string& path) {
  const Descriptor file(openat(folder, path.c_str(), O_RDONLY | O_CLOEXEC));
  std::array<char, 4096> text;
  const ssize_t count = file ? read(file.get(), text.data(), text.size()) : 0;
  return {text.data(), static_cast<size_t>(std::max<ssize_t>(count, 0))};
}

// Not every kernel is built with these lists.
bool kernel_lists_children() {
  static const bool does = access("/proc/thread-self/children", R_OK) == 0;
  return does;
}

void add_children(int folder, const std::string& thread, std::vector<pid_t>& children) {
  const std::string text = read_proc_file(folder, thread + "/children");
  if (text.empty()) return;
  std::istringstream words(text);
  for (pid_t child = 0; words >> child;) children.push_back(child);
}

// The state alone will not do. A thread sets it before it looks for the last time at what it waits for, and may be
// preempted there: `wait` reaps a whole child as "S". It has a wait channel only once it has really left the core.
bool is_asleep(int folder, const std::string& thread) {
  static std::atomic<bool> kernel_names_channels = false;
  const std::string channel = read_proc_file(folder, thread + "/wchan");
  const std::string status = read_proc_file(folder, thread + "/stat");
  const size_t name_end = status.rfind(") ");
  const char state = name_end == std::string::npos ? 'X' : status[name_end + 2];
  if (state != 'S' && state != 'T') return state == 'Z';
  if (channel.size() > 1) {
    kernel_names_channels = true;
    // A call that ordeal has trapped looks asleep while another thread of ordeal's is serving it.
    return channel.find("seccomp") == std::string::npos;
  }
  // The channel of a process that is not ours to inspect always reads as none.
  char ignored = 0;
  return !kernel_names_channels || (readlinkat(folder, "../exe", &ignored, 1) < 0 && errno == EACCES);
}

Duration cpu_time_of(pid_t process) {
  clockid_t clock = 0;
  timespec time{};
  if (clock_getcpuclockid(process, &clock) != 0 || clock_gettime(clock, &time) != 0) return Duration(-1);
  return std::chrono::seconds(time.tv_sec) + std::chrono::nanoseconds(time.tv_nsec);
}

}  // namespace

Family::Family(pid_t keeper, bool only_if_asleep) {
  thread_local ProcessTree tree;
  std::vector<pid_t> members;
  if (kernel_lists_children()) {
    // A program under a trap is the child of the keeper's second thread.
    std::error_code ignored;
    for (const auto& thread : std::filesystem::directory_iterator(fmt::format("/proc/{}/task", keeper), ignored))
      add_children(AT_FDCWD, thread.path(), members);
  } else {
    members = tree.descendants_of(keeper);
  }
  for (size_t at = 0; at < members.size() && (was_asleep_ || !only_if_asleep); ++at)
    visit(members[at], members, only_if_asleep);
  // The table was read before any CPU time was, so a child that was forked in between would go unseen.
  if (was_asleep_ && !kernel_lists_children()) was_asleep_ = tree.descendants_of(keeper) == members;
  // One process may have woken another that was read before it, and that still waits for a core.
  std::vector<pid_t> seen_again;
  for (size_t at = 0; at + 1 < members.size() && was_asleep_; ++at) visit(members[at], seen_again, only_if_asleep);
}

void Family::visit(pid_t process, std::vector<pid_t>& children, bool only_if_asleep) {
  cpu_times_.try_emplace(process, cpu_time_of(process));
  const std::unique_ptr<DIR, int (*)(DIR*)> folder(opendir(fmt::format("/proc/{}/task", process).c_str()), closedir);
  was_asleep_ = was_asleep_ && folder;
  while (const dirent* entry = folder && (was_asleep_ || !only_if_asleep) ? readdir(folder.get()) : nullptr) {
    const std::string thread = entry->d_name;
    if (thread.starts_with('.')) continue;
    threads_[std::stoi(thread)] = process;
    was_asleep_ = was_asleep_ && is_asleep(dirfd(folder.get()), thread);
    if (kernel_lists_children()) add_children(dirfd(folder.get()), thread, children);
  }
}

bool Family::has_slept_since() const {
  return was_asleep_ &&
         std::ranges::all_of(cpu_times_, [](const auto& entry) { return cpu_time_of(entry.first) == entry.second; });
}

pid_t Family::process_of(pid_t thread) const {
  const auto found = threads_.find(thread);
  return found == threads_.end() ? 0 : found->second;
}

}  // namespace ordeal
