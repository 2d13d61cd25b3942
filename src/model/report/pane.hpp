#pragma once

#include "core/path.hpp"

namespace ordeal {

struct PaneMarks {
  const Path* mismatch = nullptr;
  std::vector<Path> known;
};

// One side's observation as indented lines, each a pair of its text and a mark: "", or where `other` has something
// else, "mismatch", "known" or "differs". A browser would round long integers, so it never sees the values.
Json pane_lines(const Json& observation, const Json& other, const PaneMarks& marks);

// `value` with its keys in the order that `model` has them, so that two panes line up.
Json in_order_of(const Json& model, const Json& value);

}  // namespace ordeal
