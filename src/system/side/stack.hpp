#pragma once

#include <list>

#include "links/proxy.hpp"
#include "side/service.hpp"

namespace ordeal {

// All that runs for one side: its service, and for each link a proxy and perhaps a real dependency.
class Stack {
 public:
  struct Dependency {
    Dependency(const Link& link, Timeline& timeline) : proxy(link, make_link_protocol(link), timeline) {}

    Proxy proxy;
    std::optional<Service> service;
  };

  // It runs `first`'s program, and `final`'s from an upgrade on.
  Stack(const Plan& plan, Role role, Role first, Role final);

  Timeline& timeline() { return timeline_; }
  Service& own() { return own_; }
  const Service& own() const { return own_; }
  std::list<Dependency>& dependencies() { return dependencies_; }
  // Its own, then those of its links.
  std::vector<Service*> services();
  Masks masks() const;

  Role program() const { return program_; }
  void upgrade();

  // For before `start`, in a story that has a disk fault.
  void watch_disks();
  void set_story(const Json& vars, const Story& story);
  std::optional<StartFailure> start(PreparedFolders* prepared);
  // False if some service could not be wiped.
  bool wipe();

  // The calls on its links count from now until they are collected.
  void start_recording();
  // Restarts its own service, and records the calls that it makes on its way up.
  Reply restart_own();

 private:
  void connect_links();

  const Plan& plan_;
  Role program_;
  Role final_program_;
  Json vars_;
  Timeline timeline_;
  std::list<Dependency> dependencies_;
  Service own_;
};

}  // namespace ordeal
