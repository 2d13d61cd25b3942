#include "search/points.hpp"

#include <fnmatch.h>

#include "core/bytes.hpp"
#include "core/json_text.hpp"

namespace ordeal {
namespace {

constexpr size_t most_repeats_of_a_call = 4;
constexpr size_t most_points_of_an_operation = 60;
// A call that comes with so many sets of choices is taken to come with any.
constexpr size_t most_choices_of_a_point = 32;

bool is_on_tables(const CallPoint& point) {
  const std::string_view verb = std::string_view(point.match).substr(0, point.match.find(' '));
  return std::ranges::count(std::array{"SELECT", "INSERT", "UPDATE", "DELETE", "MERGE", "BEGIN", "COMMIT", "ROLLBACK"},
                            verb) > 0;
}

std::string_view table_of(const CallPoint& point) {
  return std::string_view(point.match).substr(std::min(point.match.find(' '), point.match.size()));
}

bool is_bookkeeping(const CallPoint& point) {
  return point.match == "BEGIN" || point.match == "COMMIT" || point.match == "ROLLBACK";
}

// Whatever is not known to be a read.
bool is_write(const CallPoint& point) {
  return !is_bookkeeping(point) && !point.match.starts_with("SELECT") && !to_upper(point.match).starts_with("GET");
}

bool can_clash(const CallPoint& one, const CallPoint& other) {
  if (one.link != other.link || is_on_tables(one) != is_on_tables(other)) return false;
  const bool both_read = one.match.starts_with("SELECT") && other.match.starts_with("SELECT");
  return !is_on_tables(one) || (!both_read && !table_of(one).empty() && table_of(one) == table_of(other));
}

}  // namespace

std::vector<CallPoint> searched_points(const std::vector<MadeCall>& calls) {
  std::vector<CallPoint> points = points_of(calls);
  std::erase_if(points, [](const CallPoint& point) { return point.after >= most_repeats_of_a_call; });
  return points;
}

bool can_sweep(const Fault& fault, const CallPoint& point) {
  if (!fault.sweeps || fault.weight == 0 || std::ranges::count(fault.links, point.link) == 0) return false;
  if (fault.kind->name == "sql_error" && point.match == "ROLLBACK") return false;
  const std::string own = to_plain_text(fault.settings.expand({}).value("match", Json("")));
  return takes_in_route(own, point.match) || fnmatch(own.c_str(), point.match.c_str(), FNM_CASEFOLD) == 0 ||
         point.match.ends_with(" " + own);
}

bool PointBook::Seen::comes_with(uint64_t own_choices) const {
  return choices.size() == most_choices_of_a_point || choices.contains(own_choices);
}

void PointBook::add(const std::string& operation, uint64_t choices, const std::vector<CallPoint>& points) {
  const CallPoint* previous = nullptr;
  bool has_written = false;
  for (const CallPoint& point : points) {
    std::vector<Seen>& known = points_[operation];
    auto seen = std::ranges::find(known, point, &Seen::point);
    if (seen == known.end() && known.size() == most_points_of_an_operation) return;
    if (seen == known.end()) seen = known.insert(known.end(), {point});
    seen->times += 1;
    if (!seen->comes_with(choices)) seen->choices.insert(choices);
    seen->is_turning_point |=
        previous != nullptr && ((!is_write(*previous) && is_write(point) && previous->match != "BEGIN") ||
                                previous->match == point.match || previous->match == "COMMIT" || !is_on_tables(point));
    seen->is_last |= &point == &points.back() && !is_bookkeeping(point);
    seen->follows_write |= has_written;
    has_written = has_written || is_write(point);
    previous = &point;
  }
}

const std::vector<PointBook::Seen>& PointBook::points_of(const std::string& operation) const {
  static const std::vector<Seen> none;
  const auto found = points_.find(operation);
  return found != points_.end() ? found->second : none;
}

bool PointBook::may_touch_the_same(const std::string& one, const std::string& other) const {
  if (points_of(one).empty() || points_of(other).empty()) return true;
  return std::ranges::find_first_of(points_of(one), points_of(other), can_clash, &Seen::point, &Seen::point) !=
         points_of(one).end();
}

}  // namespace ordeal
