#include "side/real_side.hpp"

#include <fmt/format.h>

#include "core/diagnostic.hpp"
#include "side/fault_levers.hpp"

namespace ordeal {

RealSide::RealSide(const Plan& plan, Role role, Role first, Role final)
    : plan_(plan),
      program_(first),
      final_program_(final),
      service_(plan, plan.programs[first], role_name(role), timeline_) {
  for (const Link& link : plan.links) {
    Dependency& dependency = dependencies_.emplace_back(link, timeline_);
    if (link.program)
      dependency.service.emplace(plan, *link.program, fmt::format("the link `{}` of {}", link.name, role_name(role)),
                                 timeline_);
  }
}

RealSide::~RealSide() = default;

void RealSide::set_story(const Json& vars, const Story& story) {
  skipped_earlier_ = timeline_.skipped();
  vars_ = vars;
  service_.set_story(&vars_, story);
  for (Dependency& dependency : dependencies_) {
    if (dependency.service) dependency.service->set_story(&vars_, story);
  }
  connect_links();
  for (Dependency& dependency : dependencies_) dependency.proxy.fill_in_stub(service_.scope());
}

void RealSide::connect_links() {
  Json addresses = Json::object();
  for (auto& [proxy, service] : dependencies_) {
    const Link& link = proxy.link();
    if (service) proxy.forward_to(service->endpoint());
    if (link.to) {
      const std::string text = link.to->expand_text(service_.scope());
      const auto target = Endpoint::parse(text);
      if (!target)
        throw MachineryError(fmt::format("the link `{}` goes to `{}`, which is not host:port", link.name, text));
      proxy.forward_to(*target);
    }
    for (const auto& [suffix, endpoint] : {std::pair("", proxy.front()), std::pair(".direct", proxy.direct())}) {
      const std::string key = "link." + link.name + suffix;
      addresses[key] = endpoint.text();
      addresses[key + ".host"] = endpoint.host;
      addresses[key + ".port"] = endpoint.port;
    }
  }
  service_.place().update(addresses);
  for (Dependency& dependency : dependencies_) {
    if (dependency.service) dependency.service->place().update(addresses);
  }
}

std::optional<StartFailure> RealSide::start(const Json& vars, const Story& story, PreparedFolders* prepared) {
  set_story(vars, story);
  for (Dependency& dependency : dependencies_) {
    if (!dependency.service) continue;
    if (auto failure = dependency.service->install(prepared)) return failure;
    dependency.service->client().disconnect();
  }
  return service_.install(prepared);
}

bool RealSide::reuse(const Json& vars, const Story& story) {
  // A fault that is still in force may have left anything behind, unless it is the proxy's own.
  const auto is_on_link = [](const auto& levers) { return levers->fault().kind->target == FaultKind::Target::link; };
  if (spoiled_ || !std::ranges::all_of(active_, is_on_link)) return false;
  while (!active_.empty()) clear_fault(active_.back()->fault(), Json::object());
  felt_.clear();
  set_story(vars, story);
  Observation unwanted;
  for (auto& [proxy, service] : dependencies_) {
    proxy.collect(unwanted);
    if (service && !service->wipe()) return false;
  }
  log_start_ = service_.log().end();
  return service_.wipe();
}

Masks RealSide::masks() const {
  Masks masks;
  service_.add_masks(masks, "");
  for (const auto& [proxy, service] : dependencies_) {
    masks.push_back({proxy.front().text(), "<link " + proxy.link().name + ">"});
    if (service) service->add_masks(masks, " of " + proxy.link().name);
  }
  return masks;
}

void RealSide::start_recording() {
  for (Dependency& dependency : dependencies_) dependency.proxy.start_recording();
}

Reply RealSide::perform(const Call& call, const Json& args, const Json& last) {
  start_recording();
  service_.turn_entropy();
  const Scope scope = service_.scope(&args, &last);
  Reply reply = run_steps(call, scope);
  if (!call.await || !is_success(reply.outcome)) return reply;
  Reply awaited = service_.poll(*call.await, scope);
  return call.await->is_met_by(awaited.outcome) ? reply : awaited;
}

std::vector<Reply> RealSide::perform_all(std::span<const Request> requests, const Json& last) {
  std::vector<Json> sends;
  sends.reserve(requests.size());
  for (const auto& [call, args] : requests)
    sends.push_back(call->steps.front().send.expand(service_.scope(args, &last)));
  return service_.send_all(sends, "");
}

Reply RealSide::run_steps(const Call& call, const Scope& scope) {
  constexpr size_t most_repeats = 10'000;
  std::optional<Reply> reply;
  for (const Call::Step& step : call.steps) {
    const Json request = step.send.expand(scope);
    const Deadline deadline = step.repeat_while ? timeline_.now() + service_.program().timeout : no_deadline;
    for (size_t sent = 0;; ++sent) {
      if (reply && is_failure(reply->outcome)) return std::move(*reply);
      const bool wanted =
          !reply ||
          (step.repeat_while ? step.repeat_while->holds(QueryInput(object_of("outcome", reply->outcome))) : sent == 0);
      if (!wanted) break;
      if (sent == most_repeats || (sent > 0 && timeline_.now() >= deadline)) return Reply::failed(Failure::timeout);
      reply = service_.send(request, call.connection, scope);
    }
  }
  return std::move(*reply);
}

Json RealSide::start_fault(const Fault& fault, const Json& args, const Json& last) {
  spoiled_ = spoiled_ || fault.kind->lingers;
  // What a side tells its dependencies as it stops is an effect of this event.
  start_recording();
  auto levers = std::make_unique<FaultLevers>(*this, fault, args);
  Json outcome = levers->start(last);
  if (!fault.kind->is_instant()) active_.push_back(std::move(levers));
  return outcome;
}

Json RealSide::clear_fault(const Fault& fault, const Json& last) {
  const auto found = std::ranges::find_if(active_, [&](const auto& levers) { return &levers->fault() == &fault; });
  const auto levers = std::move(*found);
  active_.erase(found);
  return levers->clear(last);
}

void RealSide::wait(Duration duration) {
  start_recording();
  pass_time(duration);
}

void RealSide::collect_effects(Observation& observation) {
  review_disks();
  for (Dependency& dependency : dependencies_) dependency.proxy.collect(observation);
  Json& notifications = service_.client().state.notifications;
  const auto speaks_stdio = [&](Role role) {
    return plan_.programs[role].driver->transport == Driver::Transport::pipes;
  };
  if (!notifications.empty() || std::ranges::all_of(both_roles, speaks_stdio)) {
    observation.value["effects"]["events"] = std::exchange(notifications, Json::array());
  }
}

Reply RealSide::probe(const Probe& probe, const ProbeSource& source, const Json& last, bool again) {
  return prober_.ask(service_, probe, source, last, again);
}

bool RealSide::felt(const Fault& fault) const {
  const auto found = felt_.find(&fault);
  return found != felt_.end() && *found->second;
}

std::string RealSide::log() {
  std::string text(service_.log().since(log_start_));
  for (auto& [proxy, service] : dependencies_) {
    if (service)
      text += fmt::format("[ordeal] the log of the link `{}`:\n{}", proxy.link().name, service->log().since(0));
  }
  return text;
}

}  // namespace ordeal
