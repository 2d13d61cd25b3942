#include "compare/matching.hpp"

#include <algorithm>
#include <tuple>

namespace ordeal {
namespace {

constexpr size_t nobody = ~size_t{0};

// Kuhn's augmenting path.
bool seat_row(const std::vector<std::vector<size_t>>& distances, size_t row, std::vector<size_t>& row_of,
              std::vector<bool>& asked) {
  for (size_t column = 0; column < row_of.size(); ++column) {
    if (distances[row][column] != 0 || asked[column]) continue;
    asked[column] = true;
    if (row_of[column] == nobody || seat_row(distances, row_of[column], row_of, asked)) {
      row_of[column] = row;
      return true;
    }
  }
  return false;
}

}  // namespace

std::vector<size_t> closest_matching(const std::vector<std::vector<size_t>>& distances) {
  const size_t size = distances.size();
  std::vector<size_t> row_of(size, nobody);
  std::vector<std::tuple<size_t, size_t, size_t>> offers;
  for (size_t row = 0; row < size; ++row) {
    std::vector<bool> asked(size);
    if (seat_row(distances, row, row_of, asked)) continue;
    for (size_t column = 0; column < size; ++column) offers.emplace_back(distances[row][column], row, column);
  }
  std::vector<size_t> column_of(size, nobody);
  for (size_t column = 0; column < size; ++column) {
    if (row_of[column] != nobody) column_of[row_of[column]] = column;
  }
  std::ranges::sort(offers);
  for (const auto& [distance, row, column] : offers) {
    if (column_of[row] != nobody || row_of[column] != nobody) continue;
    column_of[row] = column;
    row_of[column] = row;
  }
  return column_of;
}

}  // namespace ordeal
