#pragma once

#include "search/draft.hpp"

namespace ordeal {

// What a client would send next, given the latest reply: the next page, or the same request with other choices. Chance
// seldom does either before the story has moved on. Mostly empty.
std::optional<Event> choose_follow_up(Draft& draft, double most_successes);

// Now and then, once the latest event has made one more thing of a kind: a list, with no filter and room for one or
// two. A story makes few things, so hardly any other page has a next one.
std::optional<Event> choose_small_page(Draft& draft);

}  // namespace ordeal
