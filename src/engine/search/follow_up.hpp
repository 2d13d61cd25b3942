#pragma once

#include "search/draft.hpp"

namespace ordeal {

// What a client would send next, given the latest reply: a page of what it has made, the next page, or the same request
// with other choices. Chance seldom does one of these before the story has moved on. Mostly empty.
std::optional<Event> choose_follow_up(Draft& draft, double most_successes);

}  // namespace ordeal
