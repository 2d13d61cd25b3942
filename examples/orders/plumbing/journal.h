#pragma once

#include <string>
#include <vector>

#include "plumbing/descriptor.h"

namespace orders {

/// A file of lines that only grows. Both versions write `placed ITEM QUANTITY`, `paid ID` and `cancelled ID`.
class Journal {
 public:
  explicit Journal(const std::string& path);

  /// Every whole line. A last line that a crash cut short is removed from the file.
  std::vector<std::string> recover();

  /// True once the line is on the disk; otherwise the file is as it was, and errno says why.
  [[nodiscard]] bool append(const std::string& line);

  [[nodiscard]] bool clear();

 private:
  bool cut_to(size_t size);

  Descriptor file_;
  size_t size_ = 0;
};

}  // namespace orders
