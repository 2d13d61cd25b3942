#include "disk/disk.hpp"

#include <csignal>

#include "core/diagnostic.hpp"

namespace ordeal {
namespace {

bool is_aimed_at(const std::string& match, const std::string& name) {
  return !name.empty() && (match.empty() || glob_matches(match, name));
}

}  // namespace

Disk::Disk(const fs::path& folder, std::string owner)
    : folder_(fs::canonical(folder)),
      owner_(std::move(owner)),
      supervisor_([this](const seccomp_notif& stopped) { return judge(stopped); }) {}

int Disk::judge(const seccomp_notif& stopped) {
  const std::scoped_lock lock(mutex_);
  std::optional<FileCall> call;
  try {
    call = decode_file_call(stopped, folder_, any_mapped_);
  } catch (const std::exception& failure) {
    blindness_ = failure.what();
  }
  if (!call) return 0;
  if (reaches_crash_point(*call)) {
    // Its group is the service's or one that the service made, never ours. The keeper sees to the rest.
    if (const pid_t group = getpgid(static_cast<pid_t>(stopped.pid)); group > 1) killpg(group, SIGKILL);
    return EIO;
  }
  if (const int error = error_for(*call)) return error;

  any_mapped_ = any_mapped_ || call->kind == FileCall::Kind::map_to_read;
  // SQLite's -shm file is an index that it rebuilds, and holds no data.
  if (call->kind == FileCall::Kind::map && !call->name.ends_with("-shm")) mapped_for_writing_.insert(call->name);
  try {
    cache_.note(std::move(*call));
  } catch (const std::exception& failure) {
    cache_problem_ = failure.what();
  }
  return 0;
}

bool Disk::reaches_crash_point(const FileCall& call) {
  using Kind = FileCall::Kind;
  const bool counts = call.kind != Kind::discard && call.kind != Kind::map && call.kind != Kind::map_to_read;
  const bool matches = is_aimed_at(crash_match_, call.name) || is_aimed_at(crash_match_, call.new_name);
  if (calls_to_crash_ > 0 && counts && matches) {
    const char* what = call.kind == Kind::write    ? "a write to "
                       : call.kind == Kind::rename ? "a rename of "
                                                   : "a sync of ";
    if (--calls_to_crash_ == 0) crashed_at_ = what + call.name;
  }
  return !crashed_at_.empty();
}

int Disk::error_for(const FileCall& call) {
  for (Trouble& trouble : troubles_) {
    const bool applies =
        call.kind == FileCall::Kind::write || (call.kind == FileCall::Kind::sync && trouble.what.fails_syncs);
    if (!applies || !is_aimed_at(trouble.aim.match, call.name) || !trouble.aim.take_turn()) continue;
    trouble.has_hit = true;
    return trouble.what.error;
  }
  return 0;
}

void Disk::start_trouble(const void* fault, DiskTrouble trouble, Aim aim, std::shared_ptr<bool> felt) {
  const std::scoped_lock lock(mutex_);
  troubles_.push_back({fault, trouble, std::move(aim), std::move(felt)});
}

void Disk::end_trouble(const void* fault) {
  review();
  const std::scoped_lock lock(mutex_);
  troubles_.remove_if([&](const Trouble& trouble) { return trouble.fault == fault; });
}

void Disk::set_crash_point(std::string match, size_t at) {
  const std::scoped_lock lock(mutex_);
  crash_match_ = std::move(match);
  calls_to_crash_ = at;
}

std::string Disk::lift_crash_point() {
  const std::scoped_lock lock(mutex_);
  refuse_if(blindness_);
  calls_to_crash_ = 0;
  return std::exchange(crashed_at_, {});
}

std::vector<std::string> Disk::lose_power(Aim aim) {
  const std::scoped_lock lock(mutex_);
  refuse_if(blindness_);
  refuse_if(cache_problem_);
  std::vector<std::string> hit;
  cache_.lose(folder_, [&](const std::string& name) {
    const bool loses = is_aimed_at(aim.match, name) && aim.take_turn();
    if (loses) hit.push_back(name);
    return loses;
  });
  return hit;
}

void Disk::note_own_edit(const fs::path& file) {
  const std::scoped_lock lock(mutex_);
  cache_.forget(file);
}

void Disk::review() {
  const std::scoped_lock lock(mutex_);
  for (const Trouble& trouble : troubles_) {
    if (trouble.has_hit) *trouble.felt = true;
    refuse_if(blindness_);
    for (const std::string& name : mapped_for_writing_) {
      if (is_aimed_at(trouble.aim.match, name))
        refuse_if("it writes " + name + " through a shared mapping, which cannot fail; leave that file out of `match`");
    }
  }
}

void Disk::refuse_if(const std::string& problem) const {
  if (!problem.empty()) throw MachineryError("a disk fault cannot be applied to " + owner_ + ": " + problem);
}

}  // namespace ordeal
