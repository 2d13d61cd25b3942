#include "openapi/meaning.hpp"

#include <fmt/format.h>

#include "core/diagnostic.hpp"
#include "openapi/aligner.hpp"
#include "openapi/source.hpp"

namespace ordeal::openapi {
namespace {

// Where a document keeps what it refers to.
constexpr std::array<std::string_view, 11> stores{"#/components/schemas",
                                                  "#/components/responses",
                                                  "#/components/parameters",
                                                  "#/components/requestBodies",
                                                  "#/components/headers",
                                                  "#/components/links",
                                                  "#/components/callbacks",
                                                  "#/components/pathItems",
                                                  "#/definitions",
                                                  "#/parameters",
                                                  "#/responses"};

// All but the paths, the stores, and what only tells where the service lives or how to present it.
Json frame_of(const Json& document) {
  static const std::set<std::string_view> dropped{"info",  "host",       "basePath",    "tags",       "x-tagGroups",
                                                  "paths", "components", "definitions", "parameters", "responses"};
  Json frame = Json::object();
  for (const auto& [key, value] : members_of(document)) {
    if (!dropped.contains(key)) append_member(frame, key, value);
  }
  const Json& schemes = member_or_null(member_or_null(document, "components"), "securitySchemes");
  frame["components"]["securitySchemes"] = schemes.is_null() ? Json::object() : schemes;
  return frame;
}

// The path item with its shared parameters handed to each operation.
Json with_own_parameters(Version& version, Json item) {
  const Json& shared = version.keep(member_or_null(item, "parameters"));
  item.erase("parameters");
  for (auto& [method, operation] : item.get_ref<Json::object_t&>()) {
    if (!is_method(method) || !operation.is_object()) continue;
    std::set<std::string> own;
    Json all = items_of(member_or_null(operation, "parameters"));
    for (const Json& parameter : version.keep(all)) own.insert(version.parameter_key(parameter));
    for (const Json& parameter : items_of(shared)) {
      if (!own.contains(version.parameter_key(parameter))) all.push_back(parameter);
    }
    operation["parameters"] = std::move(all);
  }
  return item;
}

std::set<std::string> parameter_keys(Version& version, const Json& holder) {
  std::set<std::string> keys;
  for (const Json& parameter : items_of(member_or_null(holder, "parameters")))
    keys.insert(version.parameter_key(parameter));
  return keys;
}

class DocumentAligner {
 public:
  explicit DocumentAligner(Aligner::Nodes documents) : documents_(documents), aligner_(documents) {}

  PerSide<Json> align() && {
    Aligner::Nodes frames;
    for (const Role role : both_roles) frames[role] = &aligner_.versions[role].keep(frame_of(*documents_[role]));
    aligned_ = aligner_.align(frames, Place::keywords);
    // 3.0.0 and 3.0.3 are one format.
    if (text_at(aligned_.old_side, "openapi").substr(0, 3) == text_at(aligned_.new_side, "openapi").substr(0, 3)) {
      for (const Role role : both_roles) aligned_[role].erase("openapi");
    }
    align_paths();
    align_pairs();
    pair_unreached();
    align_pairs();
    store_pairs();
    return std::move(aligned_);
  }

 private:
  void align_paths() {
    const PerSide<const Json*> paths{&member_or_null(*documents_.old_side, "paths"),
                                     &member_or_null(*documents_.new_side, "paths")};
    std::multimap<std::string, std::string> renamed;  // shape → a path that only new has
    for (const auto& entry : members_of(*paths.new_side)) {
      if (member(*paths.old_side, entry.first) == nullptr) renamed.emplace(path_shape(entry.first), entry.first);
    }
    PerSide<Json> aligned{Json::object(), Json::object()};
    const auto add_alone = [&](Role role, const std::string& path) {
      const Json& item = aligner_.versions[role].fully_inlined(*member(*paths[role], path));
      append_member(aligned[role], path, essence(item, Place::keywords));
    };
    for (const auto& [path, item] : members_of(*paths.old_side)) {
      std::string new_path = path;
      if (member(*paths.new_side, path) == nullptr) {
        auto partner = renamed.extract(path_shape(path));
        if (!partner) {
          add_alone(Role::old_side, path);
          continue;
        }
        new_path = partner.mapped();
      }
      aligner_.versions.old_side.path = path;
      aligner_.versions.new_side.path = new_path;
      PerSide<Json> items = aligner_.align(levelled({&item, member(*paths.new_side, new_path)}), Place::keywords);
      for (const Role role : both_roles) append_member(aligned[role], path, std::move(items[role]));
    }
    for (const auto& entry : renamed) add_alone(Role::new_side, entry.second);
    for (const Role role : both_roles) {
      aligner_.versions[role].path.clear();
      aligned_[role]["paths"] = std::move(aligned[role]);
    }
  }

  // Moving a parameter between a path and its operations changes nothing.
  Aligner::Nodes levelled(Aligner::Nodes items) {
    PerSide<Version>& versions = aligner_.versions;
    for (const Role role : both_roles) items[role] = &versions[role].fully_inlined(*items[role]);
    const auto agree = [&](const Json& old_holder, const Json& new_holder) {
      return parameter_keys(versions.old_side, old_holder) == parameter_keys(versions.new_side, new_holder);
    };
    if (!items.old_side->is_object() || !items.new_side->is_object() || agree(*items.old_side, *items.new_side))
      return items;
    Aligner::Nodes flat;
    for (const Role role : both_roles)
      flat[role] = &versions[role].keep(with_own_parameters(versions[role], *items[role]));
    const bool has_only_moved = std::ranges::any_of(members_of(*flat.old_side), [&](const auto& operation) {
      return is_method(operation.first) && agree(operation.second, member_or_null(*flat.new_side, operation.first));
    });
    return has_only_moved ? flat : items;
  }

  void align_pairs() {
    while (results_.size() < aligner_.pairs.size()) {
      const Aligner::Pair& pair = aligner_.pairs[results_.size()];
      results_.push_back(aligner_.align(pair.nodes, pair.place));
    }
  }

  // No operation refers to a discriminator's subtypes, yet they count. Only their names can pair them.
  void pair_unreached() {
    for (const std::string_view store : stores) {
      const Aligner::Nodes held{find_pointer(*documents_.old_side, store), find_pointer(*documents_.new_side, store)};
      if (held.old_side == nullptr || held.new_side == nullptr) continue;
      for (const auto& [name, value] : members_of(*held.old_side)) {
        const Json* other = member(*held.new_side, name);
        if (other == nullptr || aligner_.reached.old_side.contains(&value) || aligner_.reached.new_side.contains(other))
          continue;
        aligner_.set_aside({fmt::format("{}/{}", store, name),
                            {&value, other},
                            true,
                            store.ends_with("callbacks") ? Place::names : Place::keywords});
      }
    }
  }

  // Each goes where old has it. If new has split a schema in two, the one that kept the name goes there.
  void store_pairs() {
    std::map<std::vector<std::string>, int> uses;
    for (const bool has_one_name : {true, false}) {
      for (size_t at = 0; at < results_.size(); ++at) {
        const std::string& reference = aligner_.pairs[at].reference;
        if (aligner_.pairs[at].has_one_name != has_one_name) continue;
        const bool is_stored = std::ranges::count(stores, reference.substr(0, reference.rfind('/'))) > 0;
        std::vector<std::string> keys =
            is_stored ? pointer_keys(reference) : std::vector<std::string>{"$refs", reference};
        if (const int use = ++uses[keys]; use > 1) keys.back() += fmt::format(" ({})", use);
        for (const Role role : both_roles) store(aligned_[role], keys, std::move(results_[at][role]));
      }
    }
  }

  static void store(Json& document, const std::vector<std::string>& keys, Json value) {
    Json* holder = &document;
    for (const std::string& key : std::span(keys).first(keys.size() - 1)) {
      holder = &(*holder)[key];
      if (!holder->is_object()) *holder = Json::object();
    }
    append_member(*holder, keys.back(), std::move(value));
  }

  Aligner::Nodes documents_;
  Aligner aligner_;
  PerSide<Json> aligned_;
  std::vector<PerSide<Json>> results_;
};

}  // namespace

std::optional<FoundDocument> find_document(const Json& probed) {
  for (const Path& at : {Path(), Path{"body"}, Path{"value"}, Path{"stdout"}}) {
    const Json* value = find_at(probed, at);
    if (value == nullptr) continue;
    if (is_document(*value)) return FoundDocument{at, *value};
    const std::string_view text = value->is_string() ? std::string_view(string_of(*value)) : "";
    if (text.find("openapi") == std::string::npos && text.find("swagger") == std::string::npos) continue;
    try {
      if (Json parsed = parse_either("interface.yaml", text); is_document(parsed))
        return FoundDocument{at, std::move(parsed)};
    } catch (const BadInput&) {
      continue;  // then it is text like any other
    }
  }
  return std::nullopt;
}

PerSide<Json> align_documents(const Json& old_document, const Json& new_document) {
  if (same_value(old_document, new_document)) return {old_document, new_document};
  try {
    return DocumentAligner({&old_document, &new_document}).align();
  } catch (const Unusable&) {
    // As they are written, they may differ for nothing, but no change is missed.
    return {old_document, new_document};
  }
}

}  // namespace ordeal::openapi
