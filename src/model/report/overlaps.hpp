#pragma once

#include "core/result.hpp"
#include "report/page.hpp"

// What reports say of overlaps and sweeps.
namespace ordeal {

// The names of a shown overlap's two operations. Empty for any other event.
std::vector<std::string> overlapping_names(const Json& event);

// One line of an interleaving: a cell for each lane, of which one is empty.
struct LaneRow {
  std::array<std::string, 2> cells;
  bool is_note = false;
};
std::vector<LaneRow> lane_rows(const Json& interleaving);
void write_lanes(Page& page, const ShownStep& step);

// A sentence each for hold points and for swept calls, if the run had any; and one for each shared race.
std::vector<std::string> describe_points(const Tally& tally);
std::vector<std::string> describe_shared_races(const Tally& tally);

}  // namespace ordeal
