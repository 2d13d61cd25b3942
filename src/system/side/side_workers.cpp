#include "side/side_workers.hpp"

#include <fmt/format.h>

namespace ordeal {
namespace {

// For one that is never idle.
constexpr Duration longest_worker_boot = std::chrono::seconds(5);

bool has_left(const ServiceProcess& worker) { return worker.main() != nullptr && worker.main()->has_ended(); }
bool has_failed(const ServiceProcess& worker) { return has_left(worker) && worker.main()->exit_code() != 0; }

}  // namespace

std::optional<StartFailure> SideWorkers::start() {
  const std::vector<Worker>& workers = service_.program().workers;
  const size_t log_start = workers.empty() ? 0 : service_.log().end();
  struct Launched {
    const std::string& name;
    std::vector<std::string> words;
    std::string problem;
  };
  std::vector<Launched> launched;
  for (size_t at = 0; at < workers.size(); ++at) {
    const std::string& name = workers[at].name;
    if (running_.contains(name) || applies(holds_, name)) continue;
    const Command command = service_.with_instruments(service_.place().worker_command(at));
    launched.push_back(
        {name, command.words, running_.try_emplace(name, service_.log()).first->second.launch(command, nullptr)});
  }
  std::optional<StartFailure> failure;
  for (auto& [name, words, problem] : launched) {
    // A worker has no `ready`. Until it has nothing left to do, it may yet fail, or be slow to take its first job.
    ServiceProcess& worker = running_.at(name);
    if (problem.empty()) worker.wait_until_idle(deadline_in(longest_worker_boot));
    worker.log();
    if (problem.empty() && has_failed(worker)) problem = worker.main()->describe_end();
    if (problem.empty() && has_left(worker)) one_shots_.insert(name);
    if (problem.empty() && applies(pauses_, name)) worker.main()->pause();
    if (!problem.empty() && !failure)
      failure = service_.failure(words, fmt::format("its worker `{}` failed: {}", name, problem), log_start);
  }
  return failure;
}

std::vector<std::string> SideWorkers::revive() {
  std::vector<std::string> names;
  for (auto& [name, worker] : running_) {
    if (!has_left(worker) || one_shots_.contains(name)) continue;
    worker.log().remark(fmt::format("the worker `{}` is started again: {}", name, worker.main()->describe_end()));
    names.push_back(name);
  }
  for (const std::string& name : names) running_.erase(name);
  if (!names.empty()) start();
  return names;
}

void SideWorkers::abandon() {
  for (auto& [name, worker] : running_) worker.abandon();
}

void SideWorkers::kill(const std::string& name) {
  ++holds_[name];
  for (auto& [own_name, worker] : running_) {
    if (applies(holds_, own_name)) worker.kill();
  }
  std::erase_if(running_, [&](const auto& entry) { return applies(holds_, entry.first); });
}

Reply SideWorkers::stop(const std::string& name) {
  Reply reply;
  for (auto& [own_name, worker] : running_) {
    if (name.empty() || name == own_name) reply = worker.stop(service_.stop_grace());
  }
  kill(name);
  return reply;
}

void SideWorkers::restart(const std::string& name) {
  --holds_[name];
  start();
}

void SideWorkers::pause(const std::string& name) {
  ++pauses_[name];
  for (auto& [own_name, worker] : running_) {
    if (applies(pauses_, own_name) && worker.main() != nullptr) worker.main()->pause();
  }
}

void SideWorkers::resume(const std::string& name) {
  --pauses_[name];
  for (auto& [own_name, worker] : running_) {
    if (!applies(pauses_, own_name) && worker.main() != nullptr) worker.main()->resume();
  }
}

}  // namespace ordeal
