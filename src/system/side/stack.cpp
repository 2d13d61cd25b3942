#include "side/stack.hpp"

#include <fmt/format.h>

#include "core/diagnostic.hpp"

namespace ordeal {

Stack::Stack(const Plan& plan, Role role, Role first, Role final)
    : plan_(plan),
      program_(first),
      final_program_(final),
      own_(plan, plan.programs[first], role_name(role), timeline_) {
  for (const Link& link : plan.links) {
    Dependency& dependency = dependencies_.emplace_back(link, timeline_);
    const std::string name = fmt::format("the link `{}` of {}", link.name, role_name(role));
    if (link.program) dependency.service.emplace(plan, *link.program, name, timeline_);
  }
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
  for (const auto& [proxy, service] : dependencies_) {
    masks.push_back({proxy.front().text(), "<link " + proxy.link().name + ">"});
    if (service) service->place().add_masks(masks, " of " + proxy.link().name);
  }
  return masks;
}

void Stack::upgrade() {
  program_ = final_program_;
  own_.switch_program(plan_.programs[program_]);
}

void Stack::watch_disks() {
  const auto watch = [](Service& service) { service.folder().watch_disk(service.place().name()); };
  for (const Fault& fault : plan_.faults) {
    if (!fault.kind->on_disk) continue;
    if (fault.links.empty()) watch(own_);
    for (auto& [proxy, service] : dependencies_) {
      if (std::ranges::count(fault.links, proxy.link().name) > 0) watch(*service);
    }
  }
}

void Stack::set_story(const Json& vars, const Story& story) {
  vars_ = vars;
  for (Service* service : services()) service->set_story(&vars_, story);
  connect_links();
  for (Dependency& dependency : dependencies_) dependency.proxy.set_story(own_.place().scope());
}

void Stack::connect_links() {
  Json addresses = Json::object();
  for (auto& [proxy, service] : dependencies_) {
    const Link& link = proxy.link();
    if (service) proxy.forward_to(service->place().endpoint());
    if (link.to) {
      const std::string text = link.to->expand_text(own_.place().scope());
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
  for (Service* service : services()) service->place().add_links(addresses);
}

std::optional<StartFailure> Stack::start(PreparedFolders* prepared) {
  for (auto& [proxy, service] : dependencies_) {
    if (!service) continue;
    if (auto failure = service->install(prepared)) {
      failure->is_of_link = true;
      return failure;
    }
    service->client().disconnect();
  }
  auto failure = own_.install(prepared);
  // If it was a link that kept the service from starting, that is ordeal's trouble, and this throws it.
  Observation unwanted;
  for (Dependency& dependency : dependencies_) {
    if (failure) dependency.proxy.collect(unwanted);
  }
  return failure;
}

bool Stack::wipe() {
  Observation unwanted;
  for (auto& [proxy, service] : dependencies_) {
    proxy.collect(unwanted);
    if (service && !service->wipe()) return false;
  }
  return own_.wipe();
}

void Stack::start_recording() {
  for (Dependency& dependency : dependencies_) dependency.proxy.start_recording();
}

Reply Stack::restart_own() {
  start_recording();
  Reply reply = own_.restart();
  if (!dependencies_.empty()) own_.finish_booting();

  // A health check may call a dependency, and how often `ready` had to be asked is chance. So it is asked twice more,
  // and the calls that it makes both times are taken out of the record wherever they stand.
  const auto sizes_now = [&] {
    std::vector<size_t> sizes;
    for (Dependency& dependency : dependencies_) sizes.push_back(dependency.proxy.recorder().size());
    return sizes;
  };
  const std::vector<size_t> first = sizes_now();
  if (std::ranges::all_of(first, [](size_t size) { return size == 0; }) || !own_.ask_if_ready()) return reply;
  const std::vector<size_t> second = sizes_now();
  if (second == first) return reply;
  own_.ask_if_ready();
  size_t at = 0;
  for (Dependency& dependency : dependencies_) {
    dependency.proxy.recorder().forget_repeated_calls(first[at], second[at]);
    ++at;
  }
  return reply;
}

}  // namespace ordeal
