#include "search/arguments.hpp"

#include "search/scalars.hpp"

namespace ordeal {
namespace {

constexpr size_t most_remembered = 12;

void remember_recent(std::vector<Json>& recent, const Json& value) {
  if (recent.size() == most_remembered) recent.erase(recent.begin());
  recent.push_back(value);
}

}  // namespace

std::optional<Json> ArgumentSource::draw(const Schema& schema, const Situation& situation) {
  situation_ = &situation;
  deepest_ = schema.least_depth + 1 + dice_.below(6);
  values_left_ = 150;
  return draw_at(schema, 0);
}

void ArgumentSource::remember(const Schema& arguments, const Json& args) {
  visit_with_schema(arguments, args, [&](const Schema& schema, const Json& value) {
    if (const Json* id = referenced_id(value)) {
      remember_recent(touched_, *id);
    } else if (!value.is_structured()) {
      remember_recent(used_[&schema], value);
      if (schema.kind == Schema::Kind::string) remember_recent(used_strings_, value);
    }
  });
}

bool ArgumentSource::may_grow(const Schema& schema, size_t depth) const {
  return values_left_ > 0 && depth + schema.least_depth <= deepest_;
}

std::optional<Json> ArgumentSource::draw_at(const Schema& schema, size_t depth) {
  using Kind = Schema::Kind;
  const auto copy = [](const Json& value) { return std::optional<Json>(std::in_place, value); };
  if (values_left_ > 0) --values_left_;
  if (schema.kind == Kind::integer || schema.kind == Kind::number) {
    if (auto themed = draw_themed(schema)) return themed;
  }
  if (!schema.examples.empty() && dice_.chance(0.3)) return copy(dice_.one_of(schema.examples));
  // Using a value again is what makes two events be about the same thing.
  const double reuse = schema.kind == Kind::string ? 0.35 : schema.choices.size() > 3 ? 0.4 : 0.1;
  if (const auto used = used_.find(&schema); used != used_.end() && schema.kind != Kind::pick && dice_.chance(reuse)) {
    return copy(used->second[used->second.size() - 1 - dice_.few(0.6, used->second.size() - 1)]);
  }
  switch (schema.kind) {
    case Kind::choice: return copy(dice_.one_of(schema.choices));
    case Kind::integer:
    case Kind::number:
    case Kind::string:
      if (auto sighted = use_sightings_ && dice_.chance(0.25) ? draw_sighted(schema) : std::nullopt) return sighted;
      if (schema.kind == Kind::string) return draw_string(schema, dice_);
      return draw_number(schema, dice_);
    case Kind::array: return draw_array(schema, depth);
    case Kind::object: return draw_object(schema, depth);
    case Kind::one_of: return draw_branch(schema, depth);
    case Kind::named: return draw_at(*schema.inner, depth + 1);
    case Kind::from: return draw_reference(schema, depth);
    case Kind::pick: break;
  }
  const std::vector<Json> offered = situation_->picks(*schema.pick);
  return offered.empty() ? std::nullopt : copy(dice_.one_of(offered));
}

// A limit is often reached only when one number hits it and the others stay out of the way. So some stories take
// one of old's numbers as their theme: it goes wherever it fits, and narrow ranges keep to 1.
std::optional<Json> ArgumentSource::draw_themed(const Schema& schema) {
  constexpr long double narrow = 100;
  if (!theme_) {
    const Json* seen = use_sightings_ && dice_.chance(0.3) ? knowledge_.choose_sighting(true, dice_) : nullptr;
    theme_.emplace(seen != nullptr && to_double(*seen) > 1 ? *seen : Json());
  }
  if (theme_->is_null() || dice_.chance(0.25)) return std::nullopt;
  if (schema.fits(*theme_)) return theme_;
  const bool is_narrow = schema.minimum && schema.maximum && *schema.maximum - *schema.minimum <= narrow;
  return is_narrow ? std::optional<Json>(nearest_number(schema, 1)) : std::nullopt;
}

std::optional<Json> ArgumentSource::draw_sighted(const Schema& schema) {
  const bool number = schema.kind != Schema::Kind::string;
  const Json* seen = nullptr;
  const auto& experiences = situation_->experiences();
  if (!number && !used_strings_.empty() && dice_.chance(0.7)) {
    seen = &dice_.one_of(used_strings_);
  } else if (!experiences.empty() && dice_.chance(0.35)) {
    const auto& sightings = experiences[experiences.size() - 1 - dice_.few(0.7, experiences.size() - 1)].sightings;
    for (size_t tries = 0; tries < sightings.size() && (seen == nullptr || seen->is_number() != number); ++tries) {
      seen = &dice_.one_of(sightings).value;
    }
  } else {
    seen = knowledge_.choose_sighting(number, dice_);
  }
  if (seen == nullptr || seen->is_number() != number || !schema.format.empty()) return std::nullopt;
  Json value = *seen;
  if (value.is_number_integer()) {
    const auto whole = value.get<int64_t>();
    const std::array<int64_t, 4> neighbours{whole, whole + 1, whole - 1, whole / 2};
    value = neighbours.at(dice_.weighted({6, 1.5, 1.5, 0.5}));
  }
  return schema.fits(value) ? std::optional<Json>(std::move(value)) : std::nullopt;
}

std::optional<Json> ArgumentSource::draw_reference(const Schema& schema, size_t depth) {
  const std::vector<Offer>& offers = situation_->offers();
  std::vector<const Offer*> fitting;
  constexpr size_t most_considered = 64;
  for (auto offer = offers.rbegin(); offer != offers.rend() && fitting.size() < most_considered; ++offer) {
    if (offer->kind == schema.name) fitting.push_back(&*offer);
  }
  // What `where` rules out keeps a share, since a refusal is behaviour too.
  constexpr double share_of_ruled_out = 0.15;
  if (schema.where && !dice_.chance(share_of_ruled_out)) {
    std::erase_if(fitting, [&](const Offer* offer) { return !situation_->holds_of(*offer, *schema.where); });
    if (fitting.empty()) return std::nullopt;
  }
  if (schema.inner != nullptr && dice_.chance(fitting.empty() ? 0.5 : 0.12)) return draw_at(*schema.inner, depth);
  if (fitting.empty()) return std::nullopt;
  for (auto id = touched_.rbegin(); id != touched_.rend() && dice_.chance(0.45); ++id) {
    const auto recent = std::ranges::find(fitting, *id, &Offer::id);
    if (recent != fitting.end() && (*recent)->index == 0) return (*recent)->reference(false);
  }
  return (dice_.chance(0.3) ? fitting.front() : dice_.one_of(fitting))->reference(false);
}

std::optional<Json> ArgumentSource::draw_array(const Schema& schema, size_t depth) {
  const size_t spare = std::min<size_t>(schema.max_size.value_or(schema.min_size + 20) - schema.min_size, 300);
  size_t extra = dice_.chance(0.05) ? spare : dice_.few(0.62, spare);
  Json items = Json::array();
  constexpr size_t most_misses = 50;
  for (size_t misses = 0; items.size() < schema.min_size + extra && misses < most_misses;) {
    const Schema& item_schema = *schema.item(items.size());
    if (items.size() >= schema.min_size && item_schema.least_depth > 0 && !may_grow(item_schema, depth)) break;
    auto item = draw_at(item_schema, depth);
    if (item && !(schema.unique_items &&
                  std::ranges::any_of(items, [&](const Json& other) { return same_value(other, *item); }))) {
      items.push_back(std::move(*item));
    } else {
      ++misses;
      extra = extra > 0 ? extra - 1 : 0;
    }
  }
  return items.size() >= schema.min_size ? std::optional<Json>(std::move(items)) : std::nullopt;
}

std::optional<Json> ArgumentSource::draw_object(const Schema& schema, size_t depth) {
  Json object = Json::object();
  for (const Schema::Property& property : schema.properties) {
    if (!property.required && (!may_grow(*property.schema, depth) || dice_.chance(0.5))) continue;
    if (auto value = draw_at(*property.schema, depth)) {
      append_member(object, property.name, std::move(*value));
    } else if (property.required) {
      return std::nullopt;
    }
  }
  return object;
}

std::optional<Json> ArgumentSource::draw_branch(const Schema& schema, size_t depth) {
  std::vector<const Schema*> branches;
  std::ranges::copy_if(schema.branches, std::back_inserter(branches), [&](const Schema* branch) {
    return branch->least_depth == schema.least_depth || may_grow(*branch, depth);
  });
  const size_t first = dice_.below(branches.size());
  for (size_t turn = 0; turn < branches.size(); ++turn) {
    if (auto value = draw_at(*branches[(first + turn) % branches.size()], depth)) return value;
  }
  return std::nullopt;
}

}  // namespace ordeal
