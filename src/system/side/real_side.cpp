#include "side/real_side.hpp"

#include <fmt/format.h>

namespace ordeal {

void RealSide::set_story(const Json& vars, const Story& story) {
  clock_.begin_story();
  stack_.set_story(vars, story);
}

bool RealSide::reuse(const Json& vars, const Story& story) {
  // A fault that is still in force may have left anything behind, unless it is the proxy's own.
  const auto is_on_link = [](const auto& levers) { return levers.fault().kind->target == FaultKind::Target::link; };
  if (is_spoiled_ || !std::ranges::all_of(active_, is_on_link)) return false;
  while (!active_.empty()) clear_fault(active_.back().fault(), Json::object());
  felt_.clear();
  streams_.close_all();
  set_story(vars, story);
  log_start_ = stack_.own().log().end();
  return stack_.wipe();
}

Reply RealSide::perform(const Call& call, const Json& args, const Json& last) {
  Service& service = stack_.own();
  stack_.start_recording();
  service.instruments().restart_entropy();
  const Scope scope = service.place().scope(&args, &last);
  std::vector<Json> requests;
  Reply reply = run_steps(call, scope, requests);
  if (call.await && reply.outcome.is_success()) {
    Reply awaited = service.poll(*call.await, scope);
    if (!call.await->is_met_by(awaited)) reply = std::move(awaited);
  }
  reply.requests = std::move(requests);
  return reply;
}

Reply RealSide::run_steps(const Call& call, const Scope& scope, std::vector<Json>& requests) {
  constexpr size_t most_repeats = 10'000;
  Service& service = stack_.own();
  const Timeline& timeline = stack_.timeline();
  std::optional<Reply> reply;
  for (const Call::Step& step : call.steps) {
    if (reply && reply->outcome.is_failure()) break;
    const Json& request = requests.emplace_back(step.send.expand(scope));
    const Deadline deadline = step.repeat_while ? timeline.now() + service.program().timeout : no_deadline;
    for (size_t sent = 0;; ++sent) {
      if (reply && reply->outcome.is_failure()) return std::move(*reply);
      const bool is_wanted =
          !reply ||
          (step.repeat_while ? step.repeat_while->holds(QueryInput(object_of("outcome", reply->value))) : sent == 0);
      if (!is_wanted) break;
      if (sent == most_repeats || (sent > 0 && timeline.now() >= deadline)) return Reply::failed(Failure::timeout);
      reply = call.stream.empty() ? service.send(request, call.connection, scope)
                                  : streams_.perform(service, call.stream, request, scope);
    }
  }
  return std::move(*reply);
}

std::list<FaultLevers>::iterator RealSide::levers_of(const Fault& fault) {
  return std::ranges::find_if(active_, [&](const FaultLevers& levers) { return &levers.fault() == &fault; });
}

Reply RealSide::start_fault(const Fault& fault, const Json& args, const Json& last) {
  is_spoiled_ = is_spoiled_ || fault.kind->lingers;
  // What a side tells its dependencies as it stops is an effect of this event.
  stack_.start_recording();
  const auto& felt = felt_.try_emplace(&fault, std::make_shared<bool>()).first->second;
  Reply reply = active_.emplace_back(stack_, fault, args, felt).start(last);
  if (fault.kind->is_instant()) active_.pop_back();
  return reply;
}

Reply RealSide::clear_fault(const Fault& fault, const Json& last) {
  const auto levers = levers_of(fault);
  Reply reply = levers->clear(last);
  active_.erase(levers);
  return reply;
}

void RealSide::wait(Duration duration) {
  stack_.start_recording();
  clock_.pass(duration);
}

void RealSide::wait_until_idle() {
  stack_.own().process().wait_until_idle(deadline_in(stack_.own().program().ready_within));
}

void RealSide::add_notifications(Json notifications, Observation& observation) const {
  const auto notifies = [&](Role role) { return plan_.programs[role].driver->notifies; };
  if (notifications.empty() && !std::ranges::all_of(both_roles, notifies)) return;
  // A link of that name may have put its calls there.
  Json& events = observation.value["effects"]["events"];
  if (!events.is_array()) events = Json::array();
  for (Json& notification : notifications) events.push_back(std::move(notification));
}

// A server may write a push to one connection just after its reply on another, but before it answers anything more.
void RealSide::catch_up_on_pushes() {
  Service& service = stack_.own();
  if (!service.client().state.may_get_pushes || service.why_unreachable()) return;
  service.send_all({&service.program().driver->ping, 1}, service.spare_connection());
  service.client().read_notifications();
}

void RealSide::peek_effects(Observation& observation) {
  for (Stack::Dependency& dependency : stack_.dependencies()) dependency.proxy.recorder().peek(observation);
  Client& client = stack_.own().client();
  client.read_notifications();
  add_notifications(client.state.notifications, observation);
}

bool RealSide::resume_recording() {
  bool has_missed_none = true;
  for (Stack::Dependency& dependency : stack_.dependencies()) has_missed_none &= dependency.proxy.resume_recording();
  return has_missed_none;
}

void RealSide::collect_effects(Observation& observation) {
  for (Service* service : stack_.services()) {
    if (Disk* disk = service->folder().disk()) disk->review();
  }
  for (Stack::Dependency& dependency : stack_.dependencies()) dependency.proxy.collect(observation);
  catch_up_on_pushes();
  add_notifications(std::exchange(stack_.own().client().state.notifications, Json::array()), observation);
}

Reply RealSide::probe(const Probe& probe, const ProbeSource& source, const Json& last, bool again) {
  if (source.kind == ProbeSource::Kind::stream) return {streams_.messages(source.stream, again)};
  return prober_.ask(stack_.own(), probe, source, last, again);
}

bool RealSide::felt(const Fault& fault) const {
  const auto found = felt_.find(&fault);
  return found != felt_.end() && *found->second;
}

std::string RealSide::log() {
  std::string text(stack_.own().log().since(log_start_));
  for (auto& [proxy, service] : stack_.dependencies()) {
    if (service)
      text += fmt::format("[ordeal] the log of the link `{}`:\n{}", proxy.link().name, service->log().since(0));
  }
  return text;
}

}  // namespace ordeal
