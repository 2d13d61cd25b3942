#include "play/references.hpp"

#include "core/json_text.hpp"
#include "plan/secrets.hpp"

namespace ordeal {
namespace {

bool resolve_value(const Schema* declared, Json& value, const Yields& yields) {
  const Schema* schema = declared != nullptr ? &declared->narrowed_to(value) : nullptr;
  if (referenced_id(value) != nullptr) {
    const Json* found = yields.find(value, schema != nullptr && schema->kind == Schema::Kind::from ? schema->name : "");
    if (found != nullptr) value = *found;
    return found != nullptr;
  }
  if (!value.is_structured()) return true;
  size_t index = 0;
  for (auto item = value.begin(); item != value.end(); ++item) {
    const Schema::Property* property = schema != nullptr && value.is_object() ? schema->property(item.key()) : nullptr;
    const Schema* inner = property != nullptr ? property->schema : nullptr;
    if (schema != nullptr && schema->kind == Schema::Kind::array) inner = schema->item(index++);
    if (!resolve_value(inner, *item, yields)) return false;
  }
  return true;
}

}  // namespace

void Yields::take(const Call& call, const Event& event, const Json& input) {
  const QueryInput query_input(input);
  if (!event.id.is_null()) by_event_.erase(to_text(event.id));
  for (const Call::Yield& yield : call.yields) {
    for (Json& value : yield.query.run(query_input).value_or(std::vector<Json>())) {
      if (value.is_null()) continue;
      if (event.user) last_[event.user][yield.kind] = value;
      if (!event.id.is_null()) by_event_[to_text(event.id)][yield.kind].push_back(std::move(value));
    }
  }
}

const Json& Yields::last(const User& user) const {
  static const Json none = Json::object();
  const auto found = last_.find(user);
  return found != last_.end() ? found->second : none;
}

const Json* Yields::of_event(const Json& id) const {
  const auto found = by_event_.find(to_text(id));
  return found == by_event_.end() ? nullptr : &found->second;
}

const Json* Yields::find(const Json& reference, const std::string& kind) const {
  const Json* kinds = of_event(*referenced_id(reference));
  if (kinds == nullptr) return nullptr;
  const std::string wanted = reference.value("kind", kind);
  const Json* values = wanted.empty() ? &kinds->front() : member(*kinds, wanted);
  const size_t index = reference.value("index", size_t{0});
  return values != nullptr && index < values->size() ? &(*values)[index] : nullptr;
}

ResolvedArguments resolve_references(const Schema& arguments, const Json& args, const Yields& yields) {
  ResolvedArguments resolved{reveal_secrets(args, yields.secrets())};
  for (auto& [name, value] : resolved.args.get_ref<Json::object_t&>()) {
    const Schema::Property* property = arguments.property(name);
    if (!resolve_value(property != nullptr ? property->schema : nullptr, value, yields))
      resolved.unresolved.push_back(name);
  }
  return resolved;
}

}  // namespace ordeal
