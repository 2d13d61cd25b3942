#include "changes/alignment.hpp"

#include <algorithm>
#include <numeric>
#include <set>

namespace ordeal {
namespace {

// Past this many comparisons, the extra items are taken to stand together.
constexpr size_t most_table_cells = 20'000;
// An item that has no equal looks at only so many others for the one that is most like it.
constexpr size_t most_candidates_for_item = 100;

// For the items from `first` on: how many of the longer list's are passed over before each, at the least distance in
// all.
std::vector<size_t> cheapest_skips(size_t first, size_t count, size_t extra, const ItemDistance& distance) {
  std::vector costs(count + 1, std::vector<size_t>(extra + 1));
  for (size_t row = count; row-- > 0;) {
    for (size_t skips = extra + 1; skips-- > 0;) {
      const size_t paired = distance(first + row, first + row + skips) + costs[row + 1][skips];
      costs[row][skips] = skips == extra ? paired : std::min(paired, costs[row][skips + 1]);
    }
  }
  std::vector<size_t> all;
  for (size_t row = 0, skips = 0; row < count; ++row) {
    while (skips < extra && distance(first + row, first + row + skips) + costs[row + 1][skips] > costs[row][skips])
      ++skips;
    all.push_back(skips);
  }
  return all;
}

}  // namespace

std::vector<size_t> align_in_order(size_t shorter, size_t longer, const ItemDistance& distance) {
  const size_t extra = longer - shorter;
  std::vector<size_t> partners(shorter);
  std::iota(partners.begin(), partners.end(), 0);
  size_t first = 0;
  while (first < shorter && distance(first, first) == 0) ++first;
  size_t end = shorter;
  for (; end > first && distance(end - 1, end - 1 + extra) == 0; --end) partners[end - 1] += extra;
  if ((end - first) * (extra + 1) > most_table_cells) return partners;
  const std::vector<size_t> skips = cheapest_skips(first, end - first, extra, distance);
  for (size_t at = first; at < end; ++at) partners[at] += skips[at - first];
  return partners;
}

std::vector<size_t> align_in_any_order(size_t shorter, size_t longer, const ItemDistance& distance) {
  std::set<size_t> free;
  for (size_t place = 0; place < longer; ++place) free.insert(free.end(), place);
  std::vector<size_t> partners(shorter, longer);
  // Equal items first, so that one which has changed cannot take the partner of another.
  for (size_t at = 0; at < shorter; ++at) {
    const auto equal = std::ranges::find_if(free, [&](size_t place) { return distance(at, place) == 0; });
    if (equal != free.end()) partners[at] = free.extract(equal).value();
  }
  for (size_t at = 0; at < shorter; ++at) {
    if (partners[at] < longer) continue;
    const auto end = std::next(free.begin(), static_cast<ptrdiff_t>(std::min(free.size(), most_candidates_for_item)));
    const auto nearest = std::ranges::min_element(free.begin(), end, {}, std::bind_front(distance, at));
    partners[at] = free.extract(nearest).value();
  }
  return partners;
}

}  // namespace ordeal
