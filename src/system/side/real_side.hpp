#pragma once

#include "links/proxy.hpp"
#include "side/probes.hpp"
#include "side/service.hpp"

namespace ordeal {

// A side made of real processes: its service, and for each link a proxy and perhaps a dependency.
class RealSide : public Side {
 public:
  // It runs `first`'s program, and `final`'s from an upgrade on.
  RealSide(const Plan& plan, Role role, Role first, Role final);
  ~RealSide() override;

  // For before `start`, in a story that has a disk fault.
  void watch_disks();
  std::optional<StartFailure> start(const Json& vars, const Story& story, PreparedFolders* prepared);
  // For one that was started ahead of its story.
  void set_story(const Json& vars, const Story& story);
  // Makes it ready for another story without a restart. False if that cannot be done.
  bool reuse(const Json& vars, const Story& story);
  // Its own, then those of its links.
  std::vector<Service*> services();

  // real_side_time.cpp
  bool can_skip_waits() const { return service_.follows_skips(); }
  void skip_waits(bool wanted);
  // Since its story began.
  Duration skipped() const { return timeline_.skipped() - skipped_earlier_; }
  void pass_time(Duration duration);

  Role program() const override { return program_; }
  Masks masks() const override;
  Reply perform(const Call& call, const Json& args, const Json& last) override;
  std::vector<Reply> perform_all(std::span<const Request> requests, const Json& last) override;
  Json start_fault(const Fault& fault, const Json& args, const Json& last) override;
  Json clear_fault(const Fault& fault, const Json& last) override;
  void set_crash_point(const Fault& fault, size_t at) override;
  bool crash_now(const Fault& fault) override;
  void wait(Duration duration) override;
  void wait_until_idle() override { service_.wait_until_idle(); }
  void collect_effects(Observation& observation) override;
  Reply probe(const Probe& probe, const ProbeSource& source, const Json& last, bool again) override;
  bool felt(const Fault& fault) const override;
  std::optional<StartFailure> late_failure() const override { return service_.late_failure(); }
  void note(const std::string& remark) override { service_.log().remark(remark); }
  std::string log() override;

 private:
  struct Dependency {
    Dependency(const Link& link, Timeline& timeline) : proxy(link, timeline) {}
    Proxy proxy;
    std::optional<Service> service;
  };
  class FaultLevers;

  bool skip_if_idle(Deadline limit, Duration least);
  void connect_links();
  void start_recording();
  void review_disks();
  FaultLevers& levers_of(const Fault& fault);
  Reply run_steps(const Call& call, const Scope& scope);

  const Plan& plan_;
  Role program_;
  Role final_program_;
  Json vars_;
  Timeline timeline_;
  Duration skipped_earlier_{};
  std::list<Dependency> dependencies_;
  Service service_;
  Prober prober_;
  std::vector<std::unique_ptr<FaultLevers>> active_;
  std::map<const Fault*, std::shared_ptr<bool>> felt_;
  bool spoiled_ = false;  // by a fault that a wipe does not undo
  size_t log_start_ = 0;
};

}  // namespace ordeal
