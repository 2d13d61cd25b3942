#include "core/json.hpp"

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <unordered_map>

#include "core/decimal.hpp"

namespace ordeal {
namespace {

bool same_number(const Json& left, const Json& right) {
  if (left.is_binary() || right.is_binary()) return Decimal::of(left) == Decimal::of(right);
  if (to_double(left) != to_double(right)) return false;
  return std::abs(to_double(left)) < largest_exact_double || Decimal::of(left) == Decimal::of(right);
}

bool same_object(const Json::object_t& left, const Json::object_t& right) {
  if (left.size() != right.size()) return false;
  auto mine = left.begin();
  auto theirs = right.begin();
  for (; mine != left.end() && mine->first == theirs->first; ++mine, ++theirs) {
    if (!same_value(mine->second, theirs->second)) return false;
  }
  if (mine == left.end()) return true;
  std::unordered_map<std::string_view, const Json*> rest;
  for (; theirs != right.end(); ++theirs) rest.emplace(theirs->first, &theirs->second);
  return std::all_of(mine, left.end(), [&](const auto& entry) {
    const auto found = rest.find(entry.first);
    return found != rest.end() && same_value(entry.second, *found->second);
  });
}

}  // namespace

Json long_number(std::string_view digits) { return Json::binary(std::vector<uint8_t>(digits.begin(), digits.end())); }

bool is_number(const Json& value) { return value.is_number() || value.is_binary(); }

bool is_fractional(const Json& value) {
  const auto is_mark = [](uint8_t letter) { return letter == '.' || letter == 'e' || letter == 'E'; };
  return value.is_number_float() || (value.is_binary() && std::ranges::any_of(value.get_binary(), is_mark));
}

double to_double(const Json& number) {
  if (!number.is_binary()) return number.get<double>();
  return std::strtod(std::string(number.get_binary().begin(), number.get_binary().end()).c_str(), nullptr);
}

std::string_view type_name(const Json& value) { return value.is_binary() ? "number" : value.type_name(); }

const Json* member(const Json& object, std::string_view key) {
  if (!object.is_object()) return nullptr;
  for (const auto& [name, value] : object.get_ref<const Json::object_t&>()) {
    if (name == key) return &value;
  }
  return nullptr;
}

Json* member(Json& object, std::string_view key) { return const_cast<Json*>(member(std::as_const(object), key)); }

const Json& member_or_null(const Json& object, std::string_view key) {
  static const Json null;
  const Json* found = member(object, key);
  return found != nullptr ? *found : null;
}

const std::string& string_of(const Json& text) { return text.get_ref<const std::string&>(); }

Json& append_member(Json& object, std::string key, Json value) {
  if (object.is_null()) object = Json::object();
  auto& members = object.get_ref<Json::object_t&>();
  if (members.size() == members.capacity()) {
    // The keys are const, so the vector would grow by copying every value in depth.
    Json::object_t larger;
    larger.reserve(std::max<size_t>(4, members.size() * 2));
    for (auto& [name, old_value] : members) larger.emplace_back(name, std::move(old_value));
    members.swap(larger);
  }
  return members.emplace_back(std::move(key), std::move(value)).second;
}

Json object_of(std::string key, Json value) {
  Json object;
  append_member(object, std::move(key), std::move(value));
  return object;
}

bool same_value(const Json& left, const Json& right) {
  if (is_number(left) && is_number(right)) return same_number(left, right);
  if (left.type() != right.type()) return false;
  if (left.is_object()) {
    return same_object(left.get_ref<const Json::object_t&>(), right.get_ref<const Json::object_t&>());
  }
  if (left.is_array()) {
    return std::ranges::equal(left.get_ref<const Json::array_t&>(), right.get_ref<const Json::array_t&>(), same_value);
  }
  return left == right;
}

bool holds_scalar(const Json& value) {
  return value.is_structured() ? std::any_of(value.begin(), value.end(), holds_scalar) : !value.is_null();
}

}  // namespace ordeal
