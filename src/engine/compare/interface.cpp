#include "compare/interface.hpp"

#include "openapi/meaning.hpp"

namespace ordeal {

std::optional<PerSide<Observation>> with_interface_meaning(PerSide<const Observation*> observations,
                                                           const RuleCursor& rules) {
  PerSide<openapi::FoundDocument> documents;
  for (const Role role : both_roles) {
    const Json* probed = member(observations[role]->value, "interface");
    if (probed == nullptr || rules.at_interface().may_reach(Rule::Action::literal)) return std::nullopt;
    auto document = openapi::find_document(*probed);
    if (!document) return std::nullopt;
    documents[role] = std::move(*document);
  }
  PerSide<Json> aligned = openapi::align_documents(documents.old_side.value, documents.new_side.value);
  PerSide<Observation> meant{*observations.old_side, *observations.new_side};
  for (const Role role : both_roles) {
    Json& probed = meant[role].value["interface"];
    *find_at(probed, documents[role].at) = std::move(aligned[role]);
    Json* headers = documents[role].at.empty() ? nullptr : member(probed, "headers");
    if (headers == nullptr || !headers->is_object()) continue;
    // These follow from how the document is spelled.
    for (const char* name : {"etag", "last-modified", "content-md5", "digest", "content-digest", "content-type"})
      headers->erase(name);
  }
  return meant;
}

}  // namespace ordeal
