#include "side/shim.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/mman.h>

#include <span>

#include "core/diagnostic.hpp"
#include "io/scratch.hpp"
#include "shim/page.h"
#include "side/shim_reach.hpp"

namespace ordeal {
namespace {

std::string find_shim_library() {
  const fs::path file = resource_folder() / "ordeal-shim.so";
  if (!fs::exists(file)) throw MachineryError(file.string() + " is missing from this installation");
  if (file.string().find_first_of(" :") == std::string::npos) return file;
  // LD_PRELOAD has no way to quote those.
  static const ScratchFolder folder(false);
  fs::create_symlink(file, folder.path() / file.filename());
  return folder.path() / file.filename();
}

void add_to_variable(Command& command, const std::string& name, const std::string& item) {
  const std::string value = command.variable(name);
  command.environment[name] = value.empty() ? item : item + ":" + value;
}

// The service can write to the page, so nothing in it is taken on trust.
std::span<ordeal_alarm> alarms_in(ordeal_page& page) {
  return {page.alarms, static_cast<size_t>(std::clamp<int64_t>(ORDEAL_LOAD(page.alarms_used), 0, ORDEAL_MOST_ALARMS))};
}

// It moves only with the kernel's tick, every few milliseconds.
int64_t file_stamp_now() {
  timespec time{};
  clock_gettime(CLOCK_REALTIME_COARSE, &time);
  return Duration(std::chrono::seconds(time.tv_sec)).count() + time.tv_nsec;
}

pid_t thread_of_owner(int64_t owner) { return std::abs(static_cast<pid_t>(owner % INT32_MAX)); }

}  // namespace

Shim::Shim() : file_(checked(memfd_create(shim_page_name, MFD_CLOEXEC | MFD_ALLOW_SEALING), "make shared memory")) {
  const bool has_room =
      ftruncate(file_.get(), sizeof(ordeal_page)) == 0 && fcntl(file_.get(), F_ADD_SEALS, F_SEAL_SHRINK) == 0;
  void* mapped =
      has_room ? mmap(nullptr, sizeof(ordeal_page), PROT_READ | PROT_WRITE, MAP_SHARED, file_.get(), 0) : MAP_FAILED;
  if (mapped == MAP_FAILED) throw_system_error("map shared memory");
  page_ = static_cast<ordeal_page*>(mapped);
}

Shim::~Shim() { munmap(page_, sizeof(ordeal_page)); }

void Shim::preload_into(Command& command, bool keeps_time, bool is_seeded) {
  static const std::string library = find_shim_library();
  page_->keeps_time = keeps_time ? 1 : 0;
  page_->is_seeded = is_seeded ? 1 : 0;
  command.environment[ORDEAL_PAGE_VARIABLE] = fmt::format("/proc/{}/fd/{}", getpid(), file_.get());
  add_to_variable(command, "LD_PRELOAD", library);
  // Or a service that is built with AddressSanitizer would refuse to start.
  add_to_variable(command, "ASAN_OPTIONS", "verify_asan_link_order=0");
}

std::string Shim::obstacle_in(const Family& family) {
  std::erase_if(reached_, [&](const auto& entry) { return !family.processes().contains(entry.first); });
  for (const auto& [process, cpu_time] : family.processes()) {
    std::error_code ignored;
    std::string program = fs::read_symlink(fmt::format("/proc/{}/exe", process), ignored);
    if (!program.empty() && reached_[process] == program) continue;
    if (std::string obstacle = obstacle_in_process(process); !obstacle.empty()) return obstacle;
    reached_[process] = std::move(program);
  }
  return {};
}

WallTime Shim::time_of_day() const { return WallTime::clock::now() + Duration(page_->skipped + page_->wall_shift); }

void Shim::set_time_of_day(WallTime time) {
  ORDEAL_STORE(page_->wall_shift, (time - WallTime::clock::now()).count() - page_->skipped);
  begin_era();
}

void Shim::begin_era() {
  const ordeal_era era{file_stamp_now(), page_->skipped + page_->wall_shift};
  const uint64_t used = std::min<uint64_t>(page_->eras_used, ORDEAL_MOST_ERAS);
  if (used == ORDEAL_MOST_ERAS || (used > 0 && page_->eras[used - 1].since == era.since)) {
    ORDEAL_STORE(page_->eras[used - 1].offset, era.offset);
    return;
  }
  page_->eras[used] = era;
  ORDEAL_STORE(page_->eras_used, used + 1);
}

void Shim::wait_for_new_stamp() {
  // Some kernels stamp a file with the exact time, which is ahead of the tick.
  const int64_t now = Duration(WallTime::clock::now().time_since_epoch()).count();
  const Deadline deadline = deadline_in(std::chrono::milliseconds(20));
  for (Backoff backoff; file_stamp_now() <= now && Clock::now() < deadline;) backoff.wait();
}

Duration Shim::until_next_alarm(const Family& family) {
  // Some timer has found no room, and may be due at any moment.
  if (ORDEAL_LOAD(page_->alarms_used) > ORDEAL_MOST_ALARMS) return {};
  int64_t first = ORDEAL_NEVER;
  for (ordeal_alarm& alarm : alarms_in(*page_)) {
    int64_t owner = ORDEAL_LOAD(alarm.owner);
    if (owner == 0) continue;
    if (family.process_of(thread_of_owner(owner)) != 0) {
      first = std::clamp<int64_t>(ORDEAL_LOAD(alarm.deadline), 0, first);
    } else if (getpgid(thread_of_owner(owner)) < 0 && errno == ESRCH) {
      __atomic_compare_exchange_n(&alarm.owner, &owner, 0, false, __ATOMIC_SEQ_CST, __ATOMIC_SEQ_CST);
    }
  }
  return Duration(first - page_->skipped) - Clock::now().time_since_epoch();
}

// Every sleeper is told, due or not: the kernel would otherwise wake it too late.
void Shim::skip(Duration by, const Family& family) {
  ORDEAL_STORE(page_->skipped, page_->skipped + by.count());
  begin_era();
  std::vector<int64_t> owners;
  for (const ordeal_alarm& alarm : alarms_in(*page_)) owners.push_back(ORDEAL_LOAD(alarm.owner));
  for (const int64_t owner : owners) {
    const pid_t process = family.process_of(thread_of_owner(owner));
    if (process == 0) continue;
    owner < 0 ? kill(process, ORDEAL_WAKE_SIGNAL) : tgkill(process, thread_of_owner(owner), ORDEAL_WAKE_SIGNAL);
  }
}

void Shim::forget_processes() {
  std::ranges::fill(alarms_in(*page_), ordeal_alarm{});
  page_->alarms_used = 0;
  reached_.clear();
}

void Shim::restart_entropy(uint64_t state) { ORDEAL_STORE(page_->entropy, state); }

}  // namespace ordeal
