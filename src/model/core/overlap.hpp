#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/duration.hpp"
#include "core/json.hpp"

// What can happen inside an operation: it makes calls, and at one of them it can be held, or hit by a fault.
namespace ordeal {

// One call of an operation: on that link, the one that `match` fits after so many others that it fits.
struct CallPoint {
  std::string link;
  std::string match;
  size_t after = 0;

  bool operator==(const CallPoint&) const = default;
  // Such as "db SELECT invoices #2".
  std::string describe() const;
};

// Where an operation waits while another runs.
struct Hold {
  CallPoint at;
  bool is_of_reply = false;  // the call is delivered first

  std::string describe() const;
};

// How two operations share the time. A story can only hold the first, or send both at once. The other forms are for
// asking old what else it can do.
struct Overlap {
  std::optional<Hold> hold;
  size_t leader = 0;     // which of the two starts
  bool in_turn = false;  // the other starts only when that has ended
};

// A call that the service itself has made during an operation.
struct MadeCall {
  std::string link;
  std::string route;
  bool was_hit = false;  // by a fault
};

// What the two operations of an overlap did on one side, in order.
struct Interleaving {
  struct Line {
    size_t lane = 0;
    std::string text;
    bool is_call = true;  // else it says that the operation was held, waits or has ended
  };

  std::vector<Line> lines;
  bool was_held = false;
  Duration held_for{};
  // The held operation stopped waiting for its call. One of its own timers has then decided the result.
  bool was_abandoned = false;
  // The other did not end during the hold, and no database said that it waits.
  bool has_waited_unseen = false;
};

// One for each of the calls.
std::vector<CallPoint> points_of(const std::vector<MadeCall>& calls);
// Whether an aim at `match` counts a call on that route too, as far as their words tell.
bool takes_in_route(std::string_view match, std::string_view route);

Json hold_to_json(const Hold& hold);
Json interleaving_to_json(const Interleaving& interleaving);

}  // namespace ordeal
