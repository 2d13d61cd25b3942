#pragma once

#include "core/mismatch.hpp"

namespace ordeal {

// Whether it lies in one HTTP header, of an operation's reply or of a probe's.
inline bool is_in_header(const Mismatch& mismatch) {
  const size_t depth = mismatch.observed_in() == Contract::outcome ? 1 : 2;
  return mismatch.path.size() > depth + 1 && mismatch.path[depth] == PathStep("headers");
}

}  // namespace ordeal
