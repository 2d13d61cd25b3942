#include "plan/yaml_mends.hpp"

#include <re2/re2.h>

namespace ordeal {

std::optional<std::string> MendedYaml::original_scalar(size_t offset) const {
  const auto found = scalars_.find(offset);
  return found == scalars_.end() ? std::nullopt : std::optional(found->second);
}

void MendedYaml::write_scalar(size_t offset, std::string original) {
  text_[offset] = 'x';
  scalars_[offset] = std::move(original);
}

bool MendedYaml::mend_error(size_t offset, std::string_view message) {
  if (offset >= text_.size()) return false;
  if (text_[offset] == '-' && message.starts_with("plain scalar cannot start with '-' followed by")) {
    write_scalar(offset, "-");
    return true;
  }
  if (text_[offset] != '#' || !message.starts_with("invalid comment")) return false;
  const size_t length = std::min(text_.find('\n', offset), text_.size()) - offset;
  text_.replace(offset, length, length, ' ');
  return true;
}

bool MendedYaml::mend_empty_block(size_t offset) {
  static const RE2 header(R"(((?: *- +)* *)(.*?: +)?([|>][-+]? *(?:#.*)?))");
  const size_t content = text_.find_first_not_of(" \n", offset);
  if (offset < 2 || content == std::string::npos || text_[offset - 1] != '\n') return false;
  const size_t line = text_.rfind('\n', offset - 2) + 1;
  std::string lead;
  std::string key;
  std::string marks;
  if (!RE2::FullMatch({&text_[line], offset - 1 - line}, header, &lead, &key, &marks)) return false;
  const size_t own_column = key.empty() ? lead.rfind('-') : lead.size();
  if (own_column == std::string::npos || content - (text_.rfind('\n', content) + 1) > own_column) return false;
  text_.replace(offset - 1 - marks.size(), marks.size(), marks.size(), ' ');
  write_scalar(offset - 1 - marks.size(), "");
  return true;
}

}  // namespace ordeal
