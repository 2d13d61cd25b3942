#pragma once

#include <span>

#include "compare/comparer.hpp"

namespace ordeal {

// Two runs of old that began this far apart differ wherever the time of day shows.
constexpr Duration noise_interval = std::chrono::milliseconds(1050);

// Where old's observations differ between two runs of one story.
std::vector<Mismatch> find_variations(const Plan& plan, const Rules& learned, const Recording& first,
                                      const Recording& second, Lens::Purpose purpose = Lens::Purpose::comparing);

// Whether old against old shows the difference that `mismatch` is.
bool variation_explains(const Mismatch& variation, const Mismatch& mismatch);

// The narrowest rules that excuse what differs between runs of old, as a plan would write them.
// It takes three runs, the first and last `noise_interval` apart. `learned` holds the rules so far.
Json learn_rules(const Plan& plan, const Json& learned, std::span<const Recording* const> runs);

}  // namespace ordeal
