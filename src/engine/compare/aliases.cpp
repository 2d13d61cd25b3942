#include "compare/aliases.hpp"

#include <fmt/format.h>

#include <charconv>

namespace ordeal {
namespace {

constexpr size_t uuid_length = 36;
constexpr std::string_view label_start = "<id ";

bool is_random_uuid(std::string_view text) {
  if (text[14] != '4' && text[14] != '7') return false;
  for (size_t at = 0; at < uuid_length; ++at) {
    const bool dash = at == 8 || at == 13 || at == 18 || at == 23;
    if (dash ? text[at] != '-' : std::isxdigit(static_cast<unsigned char>(text[at])) == 0) return false;
  }
  return true;
}

size_t label_length(std::string_view text) {
  if (text.starts_with(unpaired_label)) return unpaired_label.size();
  if (!text.starts_with(label_start)) return 0;
  const size_t end = text.find_first_not_of("0123456789", label_start.size());
  return end != std::string_view::npos && end > label_start.size() && text[end] == '>' ? end + 1 : 0;
}

}  // namespace

std::string_view find_id(std::string_view text, size_t from) {
  for (size_t at = from; at < text.size(); ++at) {
    if (text[at] == '<') {
      if (const size_t length = label_length(text.substr(at))) return text.substr(at, length);
    } else if (text[at] == '-' && at >= from + 8 && at - 8 + uuid_length <= text.size() &&
               is_random_uuid(text.substr(at - 8))) {
      return text.substr(at - 8, uuid_length);
    }
  }
  return {};
}

bool Aliases::pair(const std::string& old_id, const std::string& new_id, bool commit) {
  if (old_id == unpaired_label) return true;  // a fixture could not tell which id this was
  const auto old_entry = numbers_.old_side.find(old_id);
  const auto new_entry = numbers_.new_side.find(new_id);
  const bool old_known = old_entry != numbers_.old_side.end();
  const bool new_known = new_entry != numbers_.new_side.end();
  if (old_known || new_known) return old_known && new_known && old_entry->second == new_entry->second;
  if (!commit) return true;
  for (const Role role : both_roles) {
    ids_[role].push_back(role == Role::old_side ? old_id : new_id);
    numbers_[role].emplace(ids_[role].back(), ids_[role].size());
  }
  return true;
}

Aliases Aliases::earliest(size_t count) const {
  Aliases then;
  for (size_t at = 0; at < count; ++at) then.pair(ids_.old_side[at], ids_.new_side[at], true);
  return then;
}

std::string Aliases::label(Role role, const std::string& id) const {
  const auto found = numbers_[role].find(id);
  return found == numbers_[role].end() ? std::string(unpaired_label) : fmt::format("{}{}>", label_start, found->second);
}

std::vector<std::string> Aliases::labels() const {
  std::vector<std::string> all;
  all.reserve(ids_.old_side.size());
  for (const std::string& id : ids_.old_side) all.push_back(label(Role::old_side, id));
  return all;
}

const std::string* Aliases::id_for(Role role, std::string_view label) const {
  size_t number = 0;
  if (label.starts_with(label_start)) std::from_chars(label.begin() + label_start.size(), label.end(), number);
  return number >= 1 && number <= ids_[role].size() ? &ids_[role][number - 1] : nullptr;
}

}  // namespace ordeal
