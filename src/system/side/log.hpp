#pragma once

#include <string>

namespace ordeal {

// The end of what a service has printed, with ordeal's own remarks between. A flood costs no more than the limit.
class Log {
 public:
  static constexpr size_t most_bytes = size_t{256} << 10U;

  void append(std::string_view bytes) {
    text_ += bytes;
    if (text_.size() <= 2 * most_bytes) return;
    dropped_ += text_.size() - most_bytes;
    text_.erase(0, text_.size() - most_bytes);
  }

  void remark(std::string_view text) {
    append(text_.empty() || text_.ends_with('\n') ? "[ordeal] " : "\n[ordeal] ");
    append(text);
    append("\n");
  }

  size_t end() const { return dropped_ + text_.size(); }
  std::string_view since(size_t offset) const {
    return std::string_view(text_).substr(offset - std::min(offset, dropped_));
  }

  std::string last_lines(size_t offset, size_t count) const {
    constexpr size_t longest = 4000;
    std::string_view text = since(offset);
    text.remove_prefix(text.size() - std::min(text.size(), longest));
    while (text.ends_with('\n')) text.remove_suffix(1);
    size_t begin = text.size();
    for (; count > 0 && begin != std::string_view::npos && begin > 0; --count) begin = text.rfind('\n', begin - 1);
    return std::string(text.substr(begin == std::string_view::npos ? 0 : std::min(begin + 1, text.size())));
  }

 private:
  std::string text_;
  size_t dropped_ = 0;
};

}  // namespace ordeal
