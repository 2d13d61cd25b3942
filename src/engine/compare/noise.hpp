#pragma once

#include "compare/comparer.hpp"

namespace ordeal {

// Two runs of old that began this far apart differ wherever the time of day shows.
constexpr Duration noise_interval = std::chrono::milliseconds(1050);

// The steps that both runs of one story have played.
std::vector<std::pair<const Step*, const Step*>> steps_in_common(const Recording& first, const Recording& second);

// Whether what two runs show at that path may just have been caught at different moments. That says nothing of noise.
bool may_be_on_its_way(const Plan& plan, const Step& first, const Step& second, const Path& path);

// Where old's observations differ between two runs of one story.
std::vector<Mismatch> find_variations(const Plan& plan, const Rules& learned, const Recording& first,
                                      const Recording& second);

// Whether old against old shows the difference that `mismatch` is.
bool variation_explains(const Mismatch& variation, const Mismatch& mismatch);

}  // namespace ordeal
