#include "side/fault_levers.hpp"

#include <fmt/format.h>

#include "core/diagnostic.hpp"

namespace ordeal {

FaultLevers::FaultLevers(Stack& stack, const Fault& fault, Json args, std::shared_ptr<bool> felt)
    : stack_(stack), fault_(fault), args_(std::move(args)), felt_(std::move(felt)) {
  for (Dependency& dependency : stack.dependencies()) {
    if (std::ranges::count(fault.links, dependency.name()) == 0) continue;
    dependencies_.push_back(&dependency);
    if (dependency.service) services_.push_back(&*dependency.service);
  }
  if (is_on_own_service()) services_.push_back(&stack.own());
}

Reply FaultLevers::start(const Json& last) {
  last_ = &last;
  const Json settings = fault_.settings.expand(stack_.own().place().scope(&args_, last_));
  for (const FaultSetting& setting : fault_.kind->settings) {
    const Json* value = member(settings, setting.key);
    if (value == nullptr && (!setting.required || setting.type == FaultSetting::Type::hook)) continue;
    const std::string problem = setting.problem_with(value != nullptr ? *value : Json());
    if (!problem.empty()) throw MachineryError(fmt::format("the fault `{}` cannot start: {}", fault_.name, problem));
  }
  return fault_.kind->start(*this, settings);
}

Reply FaultLevers::clear(const Json& last) {
  last_ = &last;
  return fault_.kind->clear(*this);
}

void FaultLevers::kill_process() {
  *felt_ = true;
  for (Dependency* dependency : dependencies_) dependency->kill();
  if (is_on_side()) stack_.workers().kill(fault_.worker);
  if (is_on_own_service()) stack_.own().kill();
}

Reply FaultLevers::stop_process() {
  *felt_ = true;
  // How a dependency ends is not the side's doing.
  for (Dependency* dependency : dependencies_) dependency->stop();
  if (!is_on_side()) return {};
  // Nor is how a worker ends, unless the fault names it: the other side need not have such a worker.
  const Reply of_worker = stack_.workers().stop(fault_.worker);
  return is_on_own_service() ? stack_.own().stop() : of_worker;
}

Reply FaultLevers::restart_process() {
  if (is_on_own_service()) return stack_.restart_own();
  if (is_on_side()) stack_.workers().restart(fault_.worker);
  Reply reply;
  for (Dependency* dependency : dependencies_) {
    if (Reply one = dependency->restart(); !one.outcome.is_success()) reply = std::move(one);
  }
  return reply;
}

void FaultLevers::pause_process() {
  *felt_ = true;
  for (Service* service : services_) service->pause();
  if (is_on_side()) stack_.workers().pause(fault_.worker);
}

void FaultLevers::resume_process() {
  stack_.start_recording();
  for (Service* service : services_) service->resume();
  if (is_on_side()) stack_.workers().resume(fault_.worker);
}

void FaultLevers::trouble_links(const LinkTrouble& trouble, const Aim& aim) {
  const Aim own = !fault_.sweeps ? aim
                                 : Aim{.match = args_.value("match", aim.match),
                                       .after = args_.value("after", size_t{0}),
                                       .times = 1,
                                       .spares_workers = true};
  for (Dependency* dependency : dependencies_) dependency->proxy.start_trouble(this, trouble, own, felt_);
}

void FaultLevers::heal_links() {
  stack_.start_recording();
  for (Dependency* dependency : dependencies_) dependency->proxy.end_trouble(this);
}

void FaultLevers::drop_connections() {
  for (Dependency* dependency : dependencies_) *felt_ = dependency->proxy.drop_connections() || *felt_;
  if (!is_on_side()) return;
  stack_.own().client().disconnect();
  *felt_ = *felt_ || stack_.own().program().driver->transport == Driver::Transport::socket;
}

void FaultLevers::edit_files(const std::vector<std::string>& globs, const FileEdit& edit) {
  constexpr size_t largest_file = size_t{256} << 20U;
  for (Service* service : services_) {
    std::set<fs::path> files;
    for (const std::string& glob : globs)
      std::ranges::copy(files_matching(service->place().dir(), glob), std::inserter(files, files.end()));
    for (const fs::path& file : files) {
      const auto content = read_file(file, largest_file);
      if (!content || content->size() > largest_file)
        throw MachineryError(fmt::format("the fault `{}` cannot read {}", fault_.name, file.string()));
      const auto edited = edit(*content);
      if (edited == content) continue;
      *felt_ = true;
      if (Disk* disk = service->folder().disk()) disk->note_own_edit(file);
      // In place, so that a process that has it open sees the damage; but another name for it may lie outside.
      if (!edited || fs::hard_link_count(file) > 1) fs::remove(file);
      if (edited) write_file(file, *edited);
    }
  }
}

void FaultLevers::move_clock(const std::function<WallTime(WallTime)>& move) {
  *felt_ = true;
  for (Service* service : services_) service->instruments().move_clock(move);
}

Reply FaultLevers::run_hook(std::string_view name) {
  stack_.start_recording();
  Service& service = stack_.own();
  const Hook& hook = fault_.hooks[stack_.program()].find(name)->second;
  Reply reply = service.run_hook(hook, service.place().scope(&args_, last_));
  if (name == "start" && reply.outcome.is_success()) *felt_ = true;
  // No `literal` rule has ever reached into a hook's reply, and stored fixtures count on that.
  reply.raw.reset();
  return reply;
}

void FaultLevers::trouble_disks(const DiskTrouble& trouble, const Aim& aim) {
  for (Service* service : services_) service->folder().disk()->start_trouble(this, trouble, aim, felt_);
}

void FaultLevers::heal_disks() {
  for (Service* service : services_) service->folder().disk()->end_trouble(this);
}

void FaultLevers::lose_unsynced(const Aim& aim) {
  for (Service* service : services_) {
    for (const std::string& name : service->folder().disk()->lose_power(aim))
      service->log().remark(name + " is back to its last sync");
  }
}

void FaultLevers::prepare_crash(const std::string& match, bool loses_power) {
  crash_ = {.match = match, .loses_power = loses_power};
}

void FaultLevers::set_crash_point(size_t at) { stack_.own().folder().disk()->set_crash_point(crash_.match, at); }

bool FaultLevers::crash_now() {
  kill_process();
  crash_.has_come = true;
  const std::string stopped_call = stack_.own().folder().disk()->lift_crash_point();
  stack_.own().log().remark(stopped_call.empty() ? "killed after the operation" : "killed before " + stopped_call);
  if (crash_.loses_power) lose_unsynced({});
  return !stopped_call.empty();
}

Reply FaultLevers::recover_from_crash() { return crash_.has_come ? restart_process() : Reply(); }

}  // namespace ordeal
