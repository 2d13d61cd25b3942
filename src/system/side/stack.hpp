#pragma once

#include <list>

#include "side/code_reader.hpp"
#include "side/dependency.hpp"
#include "side/side_workers.hpp"

namespace ordeal {

// All that runs for one side: its service, its workers, and for each link a proxy and perhaps a real dependency.
class Stack {
 public:
  // It runs `first`'s program, and `final`'s from an upgrade on.
  Stack(const Plan& plan, Role role, Role first, Role final);

  Timeline& timeline() { return timeline_; }
  Service& own() { return own_; }
  const Service& own() const { return own_; }
  SideWorkers& workers() { return workers_; }
  CodeReader& code() { return code_; }
  Dependency& dependency(const std::string& link) { return *std::ranges::find(dependencies_, link, &Dependency::name); }
  std::list<Dependency>& dependencies() { return dependencies_; }
  // Its own, then those of its links.
  std::vector<Service*> services();
  Masks masks() const;
  // Begins the end of all its processes, and does not wait.
  void abandon();

  Role program() const { return program_; }
  void upgrade();

  // For before `start`, in a story that has a disk fault.
  void watch_disks();
  void set_story(const Json& vars, const Story& story);
  std::optional<StartFailure> start(PreparedFolders* prepared);
  // For right after `start`, if it is to be wiped later.
  void remember();
  // False if some service could not be wiped.
  bool wipe();

  // The calls on its links count from now until they are collected.
  void start_recording();
  // On every link; null for none.
  void watch_with(const std::shared_ptr<CallWatch>& watch);
  // Restarts its own service and its workers, and records the calls that it makes on its way up.
  Reply restart_own();

 private:
  void connect_links();
  std::optional<StartFailure> start_workers();
  void forget_health_checks();

  const Plan& plan_;
  Role program_;
  Role final_program_;
  Json vars_;
  Timeline timeline_;
  SideNetwork network_;
  std::list<Dependency> dependencies_;
  Service own_;
  SideWorkers workers_{own_};
  CodeReader code_{own_};
};

}  // namespace ordeal
