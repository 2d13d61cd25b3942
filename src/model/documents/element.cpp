#include "documents/element.hpp"

#include <algorithm>

#include "documents/named_values.hpp"

namespace ordeal {
namespace {

constexpr std::string_view text_key = "#text";

bool is_text_child(const std::pair<std::string, Json>& child) { return child.first == text_key; }

}  // namespace

void ElementBuilder::add_text(std::string_view text) {
  if (text.empty()) return;
  if (children_.empty() || !is_text_child(children_.back())) children_.emplace_back(text_key, "");
  children_.back().second.get_ref<std::string&>() += text;
}

void ElementBuilder::drop_indentation() {
  const auto says_something = [](const auto& child) {
    return is_text_child(child) && string_of(child.second).find_first_not_of(" \t\r\n") != std::string::npos;
  };
  if (!std::ranges::all_of(children_, is_text_child) && std::ranges::none_of(children_, says_something))
    std::erase_if(children_, is_text_child);
}

Json ElementBuilder::take() {
  if (facts_.empty() && std::ranges::all_of(children_, is_text_child))
    return children_.empty() ? Json("") : std::move(children_.front().second);
  NamedValues members;
  std::ranges::sort(facts_);
  for (auto& [key, value] : facts_) members.add(key, std::move(value));
  const size_t facts = members.names();
  Json order = Json::array();
  for (auto& [name, value] : children_) {
    order.push_back(name);
    // A listing of one item must have the shape of a listing of two.
    const bool is_item = value.is_object();
    members.add(name, std::move(value), is_item);
  }
  if (members.names() > facts + 1) members.add(std::string(order_key), std::move(order));
  return members.take();
}

}  // namespace ordeal
