#include "target.hpp"

#include <fmt/format.h>

#include "core/bytes.hpp"
#include "io/files.hpp"
#include "report/terminal.hpp"

namespace ordeal::fuzz {

void require(bool holds, std::string_view property) {
  if (holds) return;
  fmt::print(stderr, "broken property: {}\n", property);
  std::abort();
}

void require_same(const Json& left, const Json& right, std::string_view property) {
  if (!same_value(left, right)) require(false, fmt::format("{}\n  {}\n  {}", property, to_text(left), to_text(right)));
}

std::pair<std::string, std::string> two_parts(std::string_view input) {
  const size_t end = std::min(input.find('\n'), input.size());
  return {std::string(input.substr(0, end)), std::string(input.substr(std::min(end + 1, input.size())))};
}

Seeds files_holding(std::string_view folder, std::string_view word) {
  constexpr size_t largest_seed = 8192;
  Seeds seeds;
  for (const char* glob : {"**/*.json", "**/*.yaml", "**/*.yml"}) {
    for (const fs::path& file : files_matching(fs::path(ORDEAL_SOURCE_DIR) / folder, glob)) {
      std::string text = read_file(file, largest_seed).value();
      if (text.size() <= largest_seed && text.find(word) != std::string::npos) seeds.push_back(std::move(text));
    }
  }
  require(!seeds.empty(), fmt::format("{} has seeds", folder));
  return seeds;
}

void check_refusal(const BadInput& bad) {
  const std::string shown = diagnostics_to_terminal(bad.diagnostics, false);
  require(is_utf8(shown) && shown.find('\x1b') == std::string::npos, "a refusal is plain UTF-8");
}

}  // namespace ordeal::fuzz
