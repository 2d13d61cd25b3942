#pragma once

#include "side/service.hpp"

namespace ordeal {

// The further processes of one side. They share its folder, its instruments and its log.
class SideWorkers {
 public:
  explicit SideWorkers(Service& service) : service_(service) {}

  // Starts those that neither run nor are held down. Gives the first that fails at once.
  std::optional<StartFailure> start();
  // Starts those again that have failed by themselves, as a supervisor would, and gives their names.
  std::vector<std::string> revive();
  // Begins their end, and does not wait.
  void abandon();

  // These act on the worker of that name, or without one on all. Faults may overlap, as they may on a service.
  void kill(const std::string& name);
  // Gives how the last of them ended, unless that was clean.
  Reply stop(const std::string& name);
  void restart(const std::string& name);
  void pause(const std::string& name);
  void resume(const std::string& name);

 private:
  using Counts = std::map<std::string, size_t>;  // of faults, by the name that they give

  static bool applies(Counts& counts, const std::string& worker) { return counts[""] + counts[worker] > 0; }

  Service& service_;
  std::map<std::string, ServiceProcess> running_;
  std::set<std::string> one_shots_;  // those that did their job and left as they started
  Counts holds_;
  Counts pauses_;
};

}  // namespace ordeal
