#pragma once

#include <map>
#include <set>

#include "plan/plan.hpp"

namespace ordeal {

// Those that the search aims at. A loop over rows makes one call many times, and a few of those stand for all.
std::vector<CallPoint> searched_points(const std::vector<MadeCall>& calls);
bool can_sweep(const Fault& fault, const CallPoint& point);

// The calls that each operation has been seen to make on new.
class PointBook {
 public:
  struct Seen {
    CallPoint point;
    double times = 0;
    // It acts on what has been read, takes a second lock, or follows a commit. A hold before it stands for all the
    // points since the read, so these are tried first.
    bool is_turning_point = false;
    bool is_last = false;
    bool follows_write = false;  // a fault there can leave half of the work behind
    std::set<uint64_t> choices;  // of the requests that have made it, as in EventContext

    // False if it has only come with other choices.
    bool comes_with(uint64_t own_choices) const;
  };

  void add(const std::string& operation, uint64_t choices, const std::vector<CallPoint>& points);
  const std::vector<Seen>& points_of(const std::string& operation) const;
  // Whether one of them writes a table that the other uses, or both call a link that has no tables. One whose calls
  // are not known may touch anything.
  bool may_touch_the_same(const std::string& one, const std::string& other) const;

 private:
  std::map<std::string, std::vector<Seen>> points_;
};

}  // namespace ordeal
