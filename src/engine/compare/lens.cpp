#include "compare/lens.hpp"

#include <re2/re2.h>

#include "compare/messages.hpp"
#include "compare/text_parts.hpp"
#include "compare/times.hpp"
#include "compare/within.hpp"
#include "core/bytes.hpp"
#include "core/json_text.hpp"
#include "documents/body.hpp"
#include "plan/secrets.hpp"

namespace ordeal {
namespace {

// No UTF-8 text holds this byte.
constexpr char id_slot = '\xFF';

template <typename Visit>
void for_each_id(std::string_view text, const Visit& visit) {
  for (auto id = find_id(text); !id.empty(); id = find_id(text, static_cast<size_t>(id.end() - text.data()))) visit(id);
}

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

Lens::Lens(const Plan& plan, PerSide<Masks> masks, Purpose purpose)
    : plan_(&plan), purpose_(purpose), masks_(std::move(masks)) {
  for (const Mask& secret : plan.secrets) {
    if (secret.text.size() < shortest_secret_part) {
      short_secrets_.push_back(secret);
      continue;
    }
    long_secrets_.push_back(secret);
    spelled_secrets_.push_back(secret);
    if (!secret.spelling.empty()) spelled_secrets_.back().label.insert(1, secret.spelling + " ");
  }
}

void Lens::supply(const Json& args) {
  visit_values(args, [&](const Json& value) {
    if (value.is_structured() || !supplied_.insert(to_plain_text(value)).second || !value.is_string()) return;
    for_each_id(string_of(value), [&](std::string_view id) {
      if (!id.starts_with('<')) fixed_ids_.insert(to_lower(id));
    });
  });
}

Lens::Text Lens::read(Role role, std::string text, const RuleCursor& rules, Secrets secrets) const {
  Text read{apply_masks(std::move(text), masks_[role])};
  if (secrets != Secrets::kept)
    read.skeleton =
        apply_masks(std::move(read.skeleton), secrets == Secrets::masked ? long_secrets_ : spelled_secrets_);
  rules.for_each(Rule::Action::replace,
                 [&](const Rule& rule) { RE2::GlobalReplace(&read.skeleton, *rule.regex, rule.replacement); });
  if (!find_id(read.skeleton).empty()) {
    read.skeleton = replace_ids(read.skeleton, [&](std::string_view found) {
      std::string id = to_lower(found);
      // A key that happens to be a UUID is no id that a side has made up.
      const auto holds_it = [&](const Mask& secret) {
        return secret.text.find(found) != std::string::npos && read.skeleton.find(secret.text) != std::string::npos;
      };
      if (fixed_ids_.contains(id) || plan_->uuids.contains(id) || std::ranges::any_of(long_secrets_, holds_it))
        return std::string(found);
      read.ids.push_back(std::move(id));
      return std::string(1, id_slot);
    });
  }
  if (secrets != Secrets::kept) read.skeleton = apply_masks(std::move(read.skeleton), short_secrets_);
  return read;
}

Lens::Text Lens::read_text(Role role, std::string text, const RuleCursor& rules) const {
  return read(role, std::move(text), rules, secrets_when_comparing());
}

Lens::Text Lens::read_with_spellings(Role role, std::string text, const RuleCursor& rules) const {
  return read(role, std::move(text), rules, Secrets::spelled);
}

Lens::Text Lens::read_for_envelope(Role role, std::string text, const RuleCursor& rules) const {
  Text plain = read(role,
                    apply_masks(apply_masks(std::move(text), masks_[role]),
                                purpose_ == Purpose::expecting ? long_secrets_ : spelled_secrets_),
                    rules, Secrets::kept);
  replace_all(plain.skeleton, {&id_slot, 1}, "<id>");
  return plain;
}

Json Lens::mask_for_envelope(const Json& value) const {
  if (!has_secrets() || read_time(value)) return value;
  if (value.is_structured()) return mask_whole(value, Secrets::masked);
  Json masked = apply_masks(value, purpose_ == Purpose::expecting ? long_secrets_ : spelled_secrets_);
  std::string text = to_plain_text(masked);
  const auto is_in_word = [&](size_t at) {
    return at < text.size() && std::isalnum(static_cast<unsigned char>(text[at])) != 0;
  };
  for (const Mask& secret : short_secrets_) {
    for (size_t at = text.find(secret.text); at != std::string::npos && !secret.text.empty();
         at = text.find(secret.text, at + 1)) {
      if (is_in_word(at - 1) || is_in_word(at + secret.text.size()) || (!value.is_string() && text != secret.text))
        continue;
      masked = text.replace(at, secret.text.size(), secret.label);
      at += secret.label.size() - 1;
    }
  }
  return masked;
}

Json Lens::show_for_envelope(Role role, const Json& value, const RuleCursor& rules) const {
  if (value.is_string()) return read_for_envelope(role, string_of(value), rules).skeleton;
  return value.is_structured() ? show(role, value, rules) : value;
}

Lens::Text Lens::read_key(Role role, const std::string& key, const RuleCursor& of_object, Secrets secrets) const {
  const Rule* keys = of_object.find_envelope(Envelope::Kind::keys);
  if (keys != nullptr && keys->envelope->fits_token(key) && !is_supplied(key) &&
      !is_listed(keys->envelope->steady, key) && (role == Role::old_side || !is_listed(keys->envelope->never, key))) {
    const std::string& prefix = keys->envelope->prefix;
    return {prefix + id_slot, {key.substr(prefix.size())}};
  }
  constexpr size_t shortest_id = 6;  // a shorter one, such as 1, is a key by chance
  if (key.size() >= shortest_id && aliases.is_paired(role, key)) return {std::string(1, id_slot), {key}};
  return read(role, key, {}, secrets);
}

Lens::Text Lens::read_key(Role role, const std::string& key, const RuleCursor& of_object) const {
  return read_key(role, key, of_object, secrets_when_comparing());
}

std::string Lens::show_key(Role role, const std::string& key) const {
  return with_labels(role, read_key(role, key, {}, Secrets::masked));
}

std::string Lens::with_labels(Role role, const Text& text) const {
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

Json Lens::canonical(Role role, const Json& value, const RuleCursor& rules) const {
  return render(role, value, rules, {secrets_when_comparing(), true, true});
}

Json Lens::items_in_order(Role role, const Json& list, const RuleCursor& rules) const {
  Json items = Json::array();
  for (size_t at = 0; at < list.size(); ++at)
    items.push_back(render(role, list[at], rules.at_index(at), {Secrets::masked, true, true}));
  return items;
}

Json Lens::show_without_noise(Role role, const Json& value, const RuleCursor& rules) const {
  return render(role, value, rules, {Secrets::masked, false, true});
}

Json Lens::show(Role role, const Json& value, const RuleCursor& rules) const {
  return render(role, value, rules, {Secrets::masked});
}

Json Lens::show_with_spellings(Role role, const Json& value, const RuleCursor& rules) const {
  return render(role, value, rules, {Secrets::spelled});
}

Json Lens::mask_whole(const Json& value, Secrets secrets) const {
  if (secrets == Secrets::kept || !has_secrets()) return value;
  return apply_masks(apply_masks(value, secrets == Secrets::masked ? long_secrets_ : spelled_secrets_), short_secrets_);
}

// Null if the value is shown as it is.
Json Lens::render_noise(Role role, const Json& value, const RuleCursor& rules, Form form) const {
  bool varies_whole = false;
  bool varies_in_parts = false;
  bool is_paired = false;
  rules.for_each(Rule::Action::varies, [&](const Rule& rule) {
    const Envelope& envelope = *rule.envelope;
    if (envelope.aspect() != Envelope::of_value && envelope.kind != Envelope::Kind::unknown) return;
    (envelope.part.empty() ? varies_whole : varies_in_parts) = true;
    is_paired = is_paired || envelope.paired;
  });
  const auto hide = [&](const std::string& text) {
    return is_paired && aliases.is_paired(role, text) ? aliases.label(role, text) : std::string(ignored_label);
  };
  if (varies_whole && (form.hides_noise || aliases.is_paired(role, to_plain_text(value)))) {
    if (std::string label = hide(to_plain_text(value)); form.hides_noise || is_paired) return label;
  }
  if (!varies_in_parts || !form.hides_noise || !value.is_string()) return {};
  return replace_noisy_words(with_labels(role, read(role, string_of(value), rules, form.secrets)), hide);
}

Json Lens::render(Role role, const Json& value, const RuleCursor& rules, Form form) const {
  const Rule* ignore = rules.find(Rule::Action::ignore);
  if (ignore != nullptr && !(ignore->keep_type && value.is_null())) return ignored_label;
  if (format_of_message(value)) return render_message(role, value, rules, form);
  if (value.is_object()) return render_object(role, value, rules, form);
  if (value.is_array()) return render_list(role, value, rules, form);
  if (const Rule* alias = rules.find(Rule::Action::alias); alias != nullptr && !value.is_null()) {
    return aliases.label(role, alias_id(value, *alias));
  }
  if (rules.find(Rule::Action::varies) != nullptr) {
    if (Json noise = render_noise(role, value, rules, form); !noise.is_null()) return noise;
  }
  if (value.is_string()) return with_labels(role, read(role, string_of(value), rules, form.secrets));
  if (form.sorted && value.is_number_float() &&
      same_value(value, static_cast<int64_t>(std::clamp(to_double(value), -9e18, 9e18)))) {
    return value.get<int64_t>();
  }
  return mask_whole(value, form.secrets);
}

Json Lens::render_object(Role role, const Json& object, const RuleCursor& rules, Form form) const {
  if (object.size() == 1 && member(object, "$base64") != nullptr)
    return mask_whole(apply_masks(object, masks_[role]), form.secrets);
  std::vector<std::pair<std::string, Json>> members;
  for (const auto& [key, value] : object.get_ref<const Json::object_t&>()) {
    const RuleCursor inner = rules.at_key(key);
    if (inner.find(Rule::Action::ignore_presence) != nullptr) continue;
    members.emplace_back(with_labels(role, read_key(role, key, rules, form.secrets)), render(role, value, inner, form));
  }
  if (form.sorted) std::ranges::stable_sort(members, {}, &std::pair<std::string, Json>::first);
  Json shown = Json::object();
  for (auto& [key, value] : members) append_member(shown, std::move(key), std::move(value));
  return shown;
}

Json Lens::render_message(Role role, const Json& message, const RuleCursor& rules, Form form) const {
  Json ruled = after_body_rules(message, rules, masks_[role]);
  if (form.sorted && ruled.contains("document")) ruled.erase("body");
  return render_object(role, ruled, rules, form);
}

Json Lens::render_list(Role role, const Json& list, const RuleCursor& rules, Form form) const {
  if (form.sorted && rules.find_envelope(Envelope::Kind::length) != nullptr) return ignored_label;
  const Rule* unordered = rules.find(Rule::Action::unordered);
  if (unordered == nullptr && form.sorted) unordered = rules.find_envelope(Envelope::Kind::order);
  Json shown = Json::array();
  for (size_t at = 0; at < list.size(); ++at) {
    const RuleCursor inner = rules.at_index(at);
    if (inner.find(Rule::Action::ignore_presence) == nullptr) shown.push_back(render(role, list[at], inner, form));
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
    value = reveal_secrets(reveal_secrets(text, plan_->secrets), masks_[role]);
  });
  return own;
}

}  // namespace ordeal
