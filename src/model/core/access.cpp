#include "core/access.hpp"

#include "core/json_text.hpp"

namespace ordeal {

void Makers::note(const Json& id, const User& user) {
  if (user && !id.is_null()) makers_[to_text(id)] = user;
}

std::vector<User> Makers::of_things_in(const Event& event) const {
  std::vector<User> users;
  for (const Json& id : referenced_ids(event)) {
    if (const auto found = makers_.find(to_text(id)); found != makers_.end()) users.push_back(found->second);
  }
  return users;
}

Access Makers::access_of(const Event& event) const {
  if (!event.user) return Access::anonymous;
  const auto is_own = [&](const User& maker) { return maker == event.user; };
  return std::ranges::all_of(of_things_in(event), is_own) ? Access::own : Access::foreign;
}

Access last_access(const Events& setup, const Events& events) {
  Makers makers;
  for (const Events* some : {&setup, &events}) {
    for (const Event& event : *some) makers.note(event.id, event.user);
  }
  return events.empty() ? Access::own : makers.access_of(events.back());
}

}  // namespace ordeal
