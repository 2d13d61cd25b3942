#pragma once

#include <string>

namespace ordeal {

struct Decoded {
  enum class End { whole, cut_short, broken };

  std::string bytes;
  End end = End::whole;
};

// Undoes the codings that a `content-encoding` header lists: gzip, deflate, br and zstd, up to four of them. If one is
// unknown, the bytes stay as they are. What unfolds past the reply limit is `broken`.
Decoded undo_codings(std::string bytes, std::string_view codings);

}  // namespace ordeal
