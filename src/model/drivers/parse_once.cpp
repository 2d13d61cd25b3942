#include "drivers/parse_once.hpp"

#include <list>

#include "core/json_text.hpp"

namespace ordeal {
namespace {

constexpr size_t most_remembered_texts = 12;
// A value takes many times the memory of its text.
constexpr size_t most_remembered_bytes = size_t{1} << 20U;

class RecentTexts {
 public:
  std::optional<Json> parse(std::string_view text) {
    const auto found = std::ranges::find(entries_, text, &Entry::text);
    if (found == entries_.end()) {
      ++misses_in_a_row_;
      remember(text);
    } else {
      misses_in_a_row_ = 0;
      entries_.splice(entries_.begin(), entries_, found);
    }
    Entry& entry = entries_.front();
    if (entry.value) return entry.value;
    auto value = parse_json(text);
    // Where every reply has a timestamp, no text comes twice, and copies would be kept for nothing.
    if (misses_in_a_row_ <= most_remembered_texts) entry.value = value;
    return value;
  }

 private:
  struct Entry {
    std::string text;
    std::optional<Json> value;
  };

  void remember(std::string_view text) {
    entries_.push_front({std::string(text)});
    bytes_ += text.size();
    for (; entries_.size() > most_remembered_texts || bytes_ > most_remembered_bytes; entries_.pop_back())
      bytes_ -= entries_.back().text.size();
  }

  std::list<Entry> entries_;  // the latest first
  size_t bytes_ = 0;
  size_t misses_in_a_row_ = 0;
};

}  // namespace

std::optional<Json> parse_once(std::string_view text) {
  thread_local RecentTexts recent;
  return text.size() <= most_remembered_bytes ? recent.parse(text) : parse_json(text);
}

}  // namespace ordeal
