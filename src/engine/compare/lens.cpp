#include "compare/lens.hpp"

#include <re2/re2.h>

#include "core/bytes.hpp"
#include "core/json_text.hpp"
#include "plan/secrets.hpp"

namespace ordeal {
namespace {

// No UTF-8 text holds this byte.
constexpr char id_slot = '\xFF';

template <typename Replace>
std::string replace_ids(std::string_view text, const Replace& replace) {
  std::string replaced;
  size_t done = 0;
  for (auto id = find_id(text); !id.empty(); id = find_id(text, done)) {
    const auto begin = static_cast<size_t>(id.data() - text.data());
    replaced.append(text.substr(done, begin - done)).append(replace(id));
    done = begin + id.size();
  }
  return replaced.append(text.substr(done));
}

}  // namespace

Lens::Lens(const Plan& plan, PerSide<Masks> masks) : plan_(&plan), masks_(std::move(masks)) {
  for (const Role role : both_roles) masks_[role].insert(masks_[role].end(), plan.secrets.begin(), plan.secrets.end());
}

void Lens::supply(const Json& args) {
  visit_values(args, [&](const Json& value) {
    if (value.is_structured() || !supplied_.insert(to_plain_text(value)).second || !value.is_string()) return;
    const std::string& text = string_of(value);
    for (auto id = find_id(text); !id.empty(); id = find_id(text, static_cast<size_t>(id.end() - text.data()))) {
      if (!id.starts_with('<')) fixed_ids_.insert(to_lower(id));
    }
  });
}

Lens::Text Lens::read_text(Role role, std::string text, const RuleCursor& rules) const {
  Text read{apply_masks(std::move(text), masks_[role])};
  rules.for_each(Rule::Action::replace,
                 [&](const Rule& rule) { RE2::GlobalReplace(&read.skeleton, *rule.regex, rule.replacement); });
  if (find_id(read.skeleton).empty()) return read;
  read.skeleton = replace_ids(read.skeleton, [&](std::string_view found) {
    std::string id = to_lower(found);
    if (fixed_ids_.contains(id) || plan_->uuids.contains(id)) return std::string(found);
    read.ids.push_back(std::move(id));
    return std::string(1, id_slot);
  });
  return read;
}

Lens::Text Lens::read_key(Role role, const std::string& key) const {
  constexpr size_t shortest_id = 6;  // a shorter one, such as 1, is a key by chance
  if (key.size() >= shortest_id && aliases.is_paired(role, key)) return {std::string(1, id_slot), {key}};
  return read_text(role, key, {});
}

std::string Lens::show_text(Role role, const Text& text) const {
  if (text.ids.empty()) return text.skeleton;
  std::string shown;
  auto id = text.ids.begin();
  for (const char letter : text.skeleton) {
    shown += letter == id_slot && id != text.ids.end() ? aliases.label(role, *id++) : std::string(1, letter);
  }
  return shown;
}

std::string Lens::alias_id(const Json& value, const Rule& rule) {
  const std::string text = to_plain_text(value);
  if (!text.empty() && find_id(text).size() == text.size()) return to_lower(text);
  return rule.family.empty() ? text : rule.family + '\n' + text;
}

Json Lens::show(Role role, const Json& value, const RuleCursor& rules, bool sorted) const {
  const Rule* ignore = rules.find(Rule::Action::ignore);
  if (ignore != nullptr && !(ignore->keep_type && value.is_null())) return ignored_label;
  if (value.is_object()) return show_object(role, value, rules, sorted);
  if (value.is_array()) return show_list(role, value, rules, sorted);
  if (const Rule* alias = rules.find(Rule::Action::alias); alias != nullptr && !value.is_null()) {
    return aliases.label(role, alias_id(value, *alias));
  }
  if (value.is_string()) return show_text(role, read_text(role, string_of(value), rules));
  if (sorted && value.is_number_float() &&
      same_value(value, static_cast<int64_t>(std::clamp(to_double(value), -9e18, 9e18)))) {
    return value.get<int64_t>();
  }
  return plan_->secrets.empty() ? value : apply_masks(value, plan_->secrets);
}

Json Lens::show_object(Role role, const Json& object, const RuleCursor& rules, bool sorted) const {
  if (object.size() == 1 && member(object, "$base64") != nullptr) return apply_masks(object, masks_[role]);
  std::vector<std::pair<std::string, Json>> members;
  for (const auto& [key, value] : object.get_ref<const Json::object_t&>()) {
    const RuleCursor inner = rules.at_key(key);
    if (inner.find(Rule::Action::ignore_presence) != nullptr) continue;
    members.emplace_back(show_text(role, read_key(role, key)), show(role, value, inner, sorted));
  }
  if (sorted) std::ranges::stable_sort(members, {}, &std::pair<std::string, Json>::first);
  Json shown = Json::object();
  for (auto& [key, value] : members) append_member(shown, std::move(key), std::move(value));
  return shown;
}

Json Lens::show_list(Role role, const Json& list, const RuleCursor& rules, bool sorted) const {
  const Rule* unordered = rules.find(Rule::Action::unordered);
  Json shown = Json::array();
  for (size_t at = 0; at < list.size(); ++at) {
    const RuleCursor inner = rules.at_index(at);
    if (inner.find(Rule::Action::ignore_presence) == nullptr) shown.push_back(show(role, list[at], inner, sorted));
  }
  if (unordered == nullptr || shown.size() % unordered->group != 0) return shown;
  std::multimap<std::string, size_t> groups;
  for (size_t begin = 0; begin < shown.size(); begin += unordered->group) {
    std::string key;
    for (size_t at = begin; at < begin + unordered->group; ++at) key += to_text(shown[at]) + '\n';
    groups.emplace(std::move(key), begin);
  }
  Json ordered = Json::array();
  for (const auto& [key, begin] : groups) {
    for (size_t at = begin; at < begin + unordered->group; ++at) ordered.push_back(std::move(shown[at]));
  }
  return ordered;
}

Json Lens::localise(Role role, const Json& shown) const {
  Json own = shown;
  visit_values(own, [&](Json& value) {
    if (!value.is_string() || string_of(value).find('<') == std::string::npos) return;
    std::string text = replace_ids(string_of(value), [&](std::string_view label) {
      const std::string* id = aliases.id_for(role, label);
      return id != nullptr ? *id : std::string(label);
    });
    value = reveal_secrets(text, masks_[role]);
  });
  return own;
}

}  // namespace ordeal
