#pragma once

#include <string>
#include <vector>

#include "core/mismatch.hpp"

namespace ordeal {

// One line of a diff. A changed line is in three parts, of which the middle one is what its partner lacks.
struct DiffLine {
  enum class Kind { same, removed, added, left_out };

  Kind kind = Kind::same;
  size_t number = 0;  // in old's text, or in new's for an added line
  std::string before;
  std::string changed;
  std::string after;
};

// Empty unless the values are lists of unequal length, or texts that are long enough to be better read as a diff. It is
// short enough for a report, and its text is printable.
std::vector<DiffLine> diff_of(const Mismatch& mismatch);

}  // namespace ordeal
