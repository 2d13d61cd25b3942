#include "openapi/listing.hpp"

#include <re2/re2.h>

#include "core/bytes.hpp"
#include "openapi/escape.hpp"
#include "openapi/names.hpp"

namespace ordeal::openapi {
namespace {

std::string name_for(const Json& operation, const std::string& method, const std::string& path) {
  const std::string id = identifier(text_at(operation, "operationId"));
  return id != identifier("") ? id : identifier(to_lower(method) + " " + path);
}

}  // namespace

std::vector<Endpoint> list_endpoints(Source& source, std::vector<Import::Skipped>& skipped) {
  std::vector<Endpoint> endpoints;
  std::set<std::string> names;
  for (const auto& [path, written] : members_of(member_or_null(source.root(), "paths"))) {
    if (path.starts_with("x-")) continue;
    try {
      const Json& item = source.follow(written);
      for (const auto& [method, operation] : members_of(item)) {
        if (!is_method(to_lower(method))) continue;
        endpoints.push_back({.name = claim_name(name_for(operation, method, path), names),
                             .method = to_upper(method),
                             .path = path.starts_with('/') ? path : "/" + path,
                             .path_item = &item,
                             .operation = &operation});
      }
    } catch (const Unusable& unusable) {
      skipped.push_back({identifier(path), path, unusable.what()});
    }
  }
  for (const auto& hook : members_of(member_or_null(source.root(), "webhooks"))) {
    skipped.push_back({identifier(hook.first), "webhook", "the service sends this request, and does not answer it"});
  }
  return endpoints;
}

std::optional<std::string> base_path_in(const Json& holder) {
  const Json::array_t& servers = items_of(member_or_null(holder, "servers"));
  if (servers.empty() && member(holder, "basePath") == nullptr) return std::nullopt;
  const Json& server = servers.empty() ? holder : servers.front();
  std::string url = text_at(server, servers.empty() ? "basePath" : "url");
  for (const auto& [name, variable] : members_of(member_or_null(server, "variables"))) {
    replace_all(url, "{" + name + "}", text_at(variable, "default"));
  }
  // The host may come with a scheme, without one, or as a variable that has no default.
  static const RE2 host(R"(^([^/]*//[^/]*|[^/]*[.:{][^/]*|localhost))");
  static const RE2 no_path(R"((?s)[?#].*|/?\{[^/]*\}|[{}])");
  RE2::Replace(&url, host, "");
  RE2::GlobalReplace(&url, no_path, "");
  url.resize(url.find_last_not_of('/') + 1);
  return url.empty() || url.starts_with('/') ? url : "/" + url;
}

}  // namespace ordeal::openapi
