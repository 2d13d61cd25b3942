#include "plan/schema.hpp"

#include <re2/re2.h>

#include <cmath>
#include <unordered_set>

#include "core/bytes.hpp"
#include "core/story.hpp"

namespace ordeal {
namespace {

bool size_fits(const Schema& schema, size_t size) {
  return size >= schema.min_size && size <= schema.max_size.value_or(size);
}

bool number_fits(const Schema& schema, const Json& value) {
  if (!is_number(value) || (schema.kind == Schema::Kind::integer && is_fractional(value))) return false;
  long double number = to_double(value);
  if (value.is_number_integer()) {
    number = value.is_number_unsigned() ? static_cast<long double>(value.get<uint64_t>())
                                        : static_cast<long double>(value.get<int64_t>());
  }
  const long double steps = schema.multiple_of > 0 ? number / schema.multiple_of : 0;
  return number >= schema.minimum.value_or(number) && number <= schema.maximum.value_or(number) &&
         std::abs(steps - std::round(steps)) <
             1e-7L + (schema.kind == Schema::Kind::number ? std::abs(steps) * 4e-16L : 0);
}

bool array_fits(const Schema& schema, const Json& value) {
  if (!value.is_array() || !size_fits(schema, value.size())) return false;
  for (size_t at = 0; at < value.size(); ++at) {
    if (schema.item(at) == nullptr || !schema.item(at)->fits(value[at])) return false;
    for (size_t earlier = 0; schema.unique_items && earlier < at; ++earlier) {
      if (same_value(value[earlier], value[at])) return false;
    }
  }
  return true;
}

bool object_fits(const Schema& schema, const Json& value) {
  size_t present = 0;
  for (const Schema::Property& property : schema.properties) {
    const Json* part = member(value, property.name);
    if (part != nullptr ? !property.schema->fits(*part) : property.required) return false;
    if (part != nullptr) ++present;
  }
  return value.is_object() && present == value.size();
}

}  // namespace

const Schema& Schema::resolved() const { return kind == Kind::named ? inner->resolved() : *this; }

const Schema::Property* Schema::property(std::string_view key) const {
  const auto found = std::ranges::find(properties, key, &Property::name);
  return found == properties.end() ? nullptr : &*found;
}

bool Schema::fits(const Json& value) const {
  switch (kind) {
    case Kind::choice:
      return std::ranges::any_of(choices, [&](const Json& choice) { return same_value(choice, value); });
    case Kind::integer:
    case Kind::number: return number_fits(*this, value);
    case Kind::string:
      return value.is_string() && size_fits(*this, count_characters(string_of(value))) &&
             (!pattern || RE2::PartialMatch(string_of(value), *pattern));
    case Kind::array: return array_fits(*this, value);
    case Kind::object: return object_fits(*this, value);
    case Kind::one_of: return std::ranges::any_of(branches, [&](const Schema* branch) { return branch->fits(value); });
    case Kind::named: return inner->fits(value);
    case Kind::from: return referenced_id(value) != nullptr || (inner != nullptr && inner->fits(value));
    case Kind::pick: break;
  }
  return true;
}

const Schema& Schema::narrowed_to(const Json& value) const {
  if (kind == Kind::named || (kind == Kind::from && inner != nullptr && referenced_id(value) == nullptr)) {
    return inner->narrowed_to(value);
  }
  for (const Schema* branch : branches) {
    if (branch->fits(value)) return branch->narrowed_to(value);
  }
  return *this;
}

void visit_schemas(const Schema& root, const std::function<void(const Schema&)>& visit) {
  // Schemas are trees, but for names.
  std::unordered_set<const Schema*> types{&root};
  for (std::vector<const Schema*> pending{&root}; !pending.empty();) {
    const Schema* schema = pending.back();
    pending.pop_back();
    visit(*schema);
    if (schema->inner != nullptr && (schema->kind != Schema::Kind::named || types.insert(schema->inner).second))
      pending.push_back(schema->inner);
    pending.insert(pending.end(), schema->branches.begin(), schema->branches.end());
    pending.insert(pending.end(), schema->prefix_items.begin(), schema->prefix_items.end());
    for (const Schema::Property& property : schema->properties) pending.push_back(property.schema);
  }
}

const std::vector<std::string>& string_formats() {
  static const std::vector<std::string> formats{"uuid",     "date-time", "date", "time", "duration", "email",
                                                "hostname", "ipv4",      "ipv6", "uri",  "url",      "byte"};
  return formats;
}

}  // namespace ordeal
