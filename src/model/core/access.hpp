#pragma once

#include <map>

#include "core/story.hpp"

namespace ordeal {

// How the user of an operation stands to the things that it names.
enum class Access { own, foreign, anonymous };

// Who made each thing of a story.
class Makers {
 public:
  void note(const Json& id, const User& user);
  // One for each thing that the event names, but those that nobody made.
  std::vector<User> of_things_in(const Event& event) const;
  Access access_of(const Event& event) const;

 private:
  std::map<std::string, User> makers_;  // by the id of the event, as text
};

// Of the last of `events`.
Access last_access(const Events& setup, const Events& events);

}  // namespace ordeal
