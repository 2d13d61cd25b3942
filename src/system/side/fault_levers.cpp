#include "side/fault_levers.hpp"

#include <fmt/format.h>

#include "core/diagnostic.hpp"

namespace ordeal {

RealSide::FaultLevers::FaultLevers(RealSide& side, const Fault& fault, Json args)
    : side_(side),
      fault_(fault),
      args_(std::move(args)),
      felt_(side.felt_.try_emplace(&fault, std::make_shared<bool>()).first->second) {
  for (Dependency& dependency : side.dependencies_) {
    if (std::ranges::count(fault.links, dependency.proxy.link().name) == 0) continue;
    proxies_.push_back(&dependency.proxy);
    if (dependency.service) services_.push_back(&*dependency.service);
  }
  if (fault.links.empty()) services_.push_back(&side.service_);
}

Json RealSide::FaultLevers::start(const Json& last) {
  last_ = &last;
  const Json settings = fault_.settings.expand(side_.service_.scope(&args_, last_));
  for (const FaultSetting& setting : fault_.kind->settings) {
    const Json* value = member(settings, setting.key);
    if (value == nullptr && (!setting.required || setting.type == FaultSetting::Type::hook)) continue;
    const std::string problem = setting.problem_with(value != nullptr ? *value : Json());
    if (!problem.empty()) throw MachineryError(fmt::format("the fault `{}` cannot start: {}", fault_.name, problem));
  }
  return fault_.kind->start(*this, settings);
}

Json RealSide::FaultLevers::clear(const Json& last) {
  last_ = &last;
  return fault_.kind->clear(*this);
}

void RealSide::FaultLevers::kill_process() {
  *felt_ = true;
  for (Service* service : services_) service->kill();
  for (Proxy* proxy : proxies_) proxy->drop_connections();
}

void RealSide::FaultLevers::stop_process() {
  *felt_ = true;
  // A server that drains its clients first would wait for ever for a pool's.
  for (Proxy* proxy : proxies_) proxy->drop_connections();
  for (Service* service : services_) service->stop();
}

Json RealSide::FaultLevers::restart_process() {
  Json outcome = Json::object();
  for (Service* service : services_) {
    if (Json one = service->restart(); !one.empty()) outcome = std::move(one);
    if (service != &side_.service_) service->client().disconnect();
  }
  return outcome;
}

void RealSide::FaultLevers::pause_process() {
  *felt_ = true;
  for (Service* service : services_) service->pause();
}

void RealSide::FaultLevers::resume_process() {
  side_.start_recording();
  for (Service* service : services_) service->resume();
}

void RealSide::FaultLevers::switch_program() {
  side_.program_ = side_.final_program_;
  side_.service_.switch_program(side_.plan_.programs[side_.program_]);
}

void RealSide::FaultLevers::trouble_links(const LinkTrouble& trouble, const Aim& aim) {
  for (Proxy* proxy : proxies_) proxy->start_trouble(this, trouble, aim, felt_);
}

void RealSide::FaultLevers::heal_links() {
  side_.start_recording();
  for (Proxy* proxy : proxies_) proxy->end_trouble(this);
}

void RealSide::FaultLevers::drop_connections() {
  for (Proxy* proxy : proxies_) *felt_ = proxy->drop_connections() || *felt_;
  if (!proxies_.empty()) return;
  side_.service_.client().disconnect();
  *felt_ = *felt_ || side_.service_.program().driver->transport == Driver::Transport::socket;
}

void RealSide::FaultLevers::edit_files(const std::vector<std::string>& globs, const FileEdit& edit) {
  constexpr size_t largest_file = size_t{256} << 20U;
  for (const Service* service : services_) {
    std::set<fs::path> files;
    for (const std::string& glob : globs)
      std::ranges::copy(files_matching(service->dir(), glob), std::inserter(files, files.end()));
    for (const fs::path& file : files) {
      const auto content = read_file(file, largest_file);
      if (!content || content->size() > largest_file)
        throw MachineryError(fmt::format("the fault `{}` cannot read {}", fault_.name, file.string()));
      const auto edited = edit(*content);
      if (edited == content) continue;
      *felt_ = true;
      if (Disk* disk = service->disk()) disk->note_own_edit(file);
      // In place, so that a process that has it open sees the damage; but another name for it may lie outside.
      if (!edited || fs::hard_link_count(file) > 1) fs::remove(file);
      if (edited) write_file(file, *edited);
    }
  }
}

void RealSide::FaultLevers::move_clock(const std::function<WallTime(WallTime)>& move) {
  *felt_ = true;
  for (Service* service : services_) service->move_clock(move);
}

Json RealSide::FaultLevers::run_hook(std::string_view name) {
  side_.start_recording();
  Service& service = side_.service_;
  Json outcome =
      service.run_hook(fault_.hooks[side_.program_].find(name)->second, service.scope(&args_, last_)).outcome;
  if (name == "start" && is_success(outcome)) *felt_ = true;
  return outcome;
}

}  // namespace ordeal
