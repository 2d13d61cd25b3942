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

  std::optional<StartFailure> start(const Json& vars, uint64_t seed);
  // Makes it ready for another story without a restart. False if that cannot be done.
  bool reuse(const Json& vars, uint64_t seed);

  Role program() const override { return program_; }
  Masks masks() const override;
  Reply perform(const Call& call, const Json& args, const Json& last) override;
  Json start_fault(const Fault& fault, const Json& args, const Json& last) override;
  Json clear_fault(const Fault& fault, const Json& last) override;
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
    explicit Dependency(const Link& link) : proxy(link) {}
    Proxy proxy;
    std::optional<Service> service;
  };
  class FaultLevers;

  void set_story(const Json& vars, uint64_t seed);
  void connect_links();
  void start_recording();
  Reply run_steps(const Call& call, const Scope& scope);

  const Plan& plan_;
  Role program_;
  Role final_program_;
  Json vars_;
  std::list<Dependency> dependencies_;
  Service service_;
  Prober prober_;
  std::vector<std::unique_ptr<FaultLevers>> active_;
  std::map<const Fault*, std::shared_ptr<bool>> felt_;
  bool spoiled_ = false;  // by a fault that a wipe does not undo
  size_t log_start_ = 0;
};

}  // namespace ordeal
