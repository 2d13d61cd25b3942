#include "side/stack.hpp"

#include <fmt/format.h>

#include "core/diagnostic.hpp"

namespace ordeal {

Stack::Stack(const Plan& plan, Role role, Role first, Role final)
    : plan_(plan),
      program_(first),
      final_program_(final),
      network_(plan, plan.programs[first], plan.programs[final]),
      own_(plan, plan.programs[first], role_name(role), timeline_, &network_) {
  for (const Link& link : plan.links)
    dependencies_.emplace_back(plan, link, link.backends[final], role, network_, timeline_);
}

std::vector<Service*> Stack::services() {
  std::vector<Service*> all{&own_};
  for (Dependency& dependency : dependencies_) {
    if (dependency.service) all.push_back(&*dependency.service);
  }
  return all;
}

Masks Stack::masks() const {
  Masks masks;
  own_.place().add_masks(masks, "");
  for (const Dependency& dependency : dependencies_) dependency.add_masks(masks);
  return masks;
}

void Stack::abandon() {
  workers_.abandon();
  for (Service* service : services()) service->process().abandon();
}

void Stack::upgrade() {
  code_.note_upgrade();
  program_ = final_program_;
  own_.switch_program(plan_.programs[program_]);
}

void Stack::watch_disks() {
  const auto watch = [](Service& service) { service.folder().watch_disk(service.place().name()); };
  for (const Fault& fault : plan_.faults) {
    if (!fault.kind->on_disk) continue;
    if (fault.links.empty()) watch(own_);
    for (const std::string& link : fault.links) watch(*dependency(link).service);
  }
}

void Stack::set_story(const Json& vars, const Story& story) {
  vars_ = vars;
  for (Service* service : services()) service->set_story(&vars_, story);
  connect_links();
  for (Dependency& dependency : dependencies_) dependency.proxy.protocol().set_story(own_.place().scope());
}

void Stack::connect_links() {
  // For the service, and then for each worker.
  std::vector<Json> addresses(network_.callers(), Json::object());
  for (Dependency& dependency : dependencies_) {
    if (dependency.service) dependency.proxy.forward_to(dependency.service->place().endpoint());
    if (const auto& to = dependency.proxy.backend().to) {
      const std::string text = to->expand_text(own_.place().scope());
      const auto target = Endpoint::parse(text);
      if (!target)
        throw MachineryError(
            fmt::format("the link `{}` goes to `{}`, which is not host:port", dependency.name(), text));
      dependency.proxy.forward_to(*target);
    }
    const std::vector<Json> own = dependency.addresses();
    for (size_t at = 0; at < addresses.size(); ++at) addresses[at].update(own.at(at));
  }
  for (Service* service : services())
    service->place().add_links(addresses.front(), {addresses.begin() + 1, addresses.end()});
}

std::optional<StartFailure> Stack::start(PreparedFolders* prepared) {
  for (Dependency& dependency : dependencies_) {
    if (auto failure = dependency.start(prepared)) return failure;
  }
  auto failure = own_.install(prepared);
  // A service without `ready` may still be filling its database, and that is part of how the side first stands. Or it
  // may be making what a worker needs. A side with no workers waits too, or only its first calls would be recorded.
  const auto is_busy = [](const Dependency& one) { return one.proxy.awaits_dependency(); };
  if (!failure && (plan_.has_datastore() || plan_.has_workers()))
    own_.finish_booting([&] { return std::ranges::any_of(dependencies_, is_busy); });
  if (!failure) failure = start_workers();
  // If it was a link that kept the service from starting, that is ordeal's trouble, and this throws it. And what
  // workers do as they start is no effect of the first event.
  Observation unwanted;
  for (Dependency& dependency : dependencies_) {
    if (failure || plan_.has_workers()) dependency.proxy.collect(unwanted);
  }
  return failure;
}

std::optional<StartFailure> Stack::start_workers() {
  const std::optional<StartFailure> failure = workers_.start();
  // A service that has died as it booted is the likelier cause.
  return failure && own_.notice_exit() && own_.late_failure() ? own_.late_failure() : failure;
}

void Stack::remember() {
  for (Dependency& dependency : dependencies_) dependency.remember();
}

bool Stack::wipe() {
  if (!std::ranges::all_of(dependencies_, &Dependency::wipe)) return false;
  workers_.revive();
  if (own_.wipe()) return true;
  if (own_.is_up() || !plan_.has_datastore()) return false;
  // The last story has left it dead, which is no reason to start its database again.
  own_.kill();
  return own_.restart().outcome.is_success() && own_.wipe();
}

void Stack::start_recording() {
  for (Dependency& dependency : dependencies_) dependency.proxy.start_recording();
}

void Stack::watch_with(const std::shared_ptr<CallWatch>& watch) {
  for (Dependency& dependency : dependencies_) dependency.proxy.watch_with(watch);
}

Reply Stack::restart_own() {
  start_recording();
  Reply reply = own_.restart();
  if (!dependencies_.empty() || plan_.has_workers()) own_.finish_booting();
  forget_health_checks();
  workers_.restart("");
  return reply;
}

// A health check may call a dependency, and how often `ready` had to be asked is chance. So it is asked twice more,
// and the calls that it makes both times are taken out of the record wherever they stand.
void Stack::forget_health_checks() {
  const auto sizes_now = [&] {
    std::vector<size_t> sizes;
    for (Dependency& dependency : dependencies_) sizes.push_back(dependency.proxy.recorder().size());
    return sizes;
  };
  const std::vector<size_t> first = sizes_now();
  if (std::ranges::all_of(first, [](size_t size) { return size == 0; }) || !own_.ask_if_ready()) return;
  const std::vector<size_t> second = sizes_now();
  if (second == first) return;
  own_.ask_if_ready();
  size_t at = 0;
  for (Dependency& dependency : dependencies_) {
    dependency.proxy.recorder().forget_repeated_calls(first[at], second[at]);
    ++at;
  }
}

}  // namespace ordeal
