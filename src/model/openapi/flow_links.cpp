#include <fmt/format.h>

#include "core/bytes.hpp"
#include "openapi/escape.hpp"
#include "openapi/flow.hpp"
#include "openapi/names.hpp"
#include "openapi/reply.hpp"

namespace ordeal::openapi {
namespace {

// Empty for a runtime expression that is not about the reply.
std::string query_for(const std::string& expression) {
  constexpr std::string_view header = "$response.header.";
  constexpr std::string_view body = "$response.body";
  if (expression.starts_with(header)) return ".outcome.headers" + jq_step(to_lower(expression.substr(header.size())));
  if (expression != body && !expression.starts_with(std::string(body) + "#/")) return {};
  std::string query = ".outcome.body";
  for (const std::string& key : pointer_keys(expression)) {
    const bool is_index = !key.empty() && key.size() < 6 && key.find_first_not_of("0123456789") == std::string::npos;
    query += is_index ? fmt::format("[{}]", std::stoi(key)) : jq_step(key);
  }
  return query;
}

bool leads_to(const Json& link, const Endpoint& endpoint) {
  if (const std::string id = text_at(link, "operationId"); !id.empty())
    return id == text_at(*endpoint.operation, "operationId");
  const std::string reference = text_at(link, "operationRef");
  return pointer_keys(reference.substr(std::min(reference.find('#'), reference.size()))) ==
         std::vector<std::string>{"paths", endpoint.path, to_lower(endpoint.method)};
}

void connect(Endpoint& giver, Endpoint& taker, const Endpoint::Input& input, const Json& expression) {
  const std::string query = expression.is_string() ? query_for(string_of(expression)) : "";
  if (query.empty()) return;
  Want want(input.name, input.place == "path" ? taker.path : "");
  if (want.noun.empty()) want.noun = path_noun(giver.path);
  Json& schema = taker.args[input.arg];
  std::string kind = schema.value("from", want.kind());
  // One reply may hold two different things that go by one name.
  while (!schema.contains("from") && giver.yields.value(kind, query) != query) kind += "_2";
  if (!giver.yields.contains(kind)) giver.yields[kind] = query;
  take_from(schema, kind);
}

void follow_link(const Json& link, Endpoint& giver, Endpoint& taker) {
  for (const Endpoint::Input& input : taker.inputs) {
    const Json& values = member_or_null(link, input.place == "body" ? "requestBody" : "parameters");
    const Json* expression = member(values, input.place + "." + input.name);
    connect(giver, taker, input, expression != nullptr ? *expression : member_or_null(values, input.name));
  }
}

}  // namespace

void follow_links(std::vector<Endpoint>& endpoints, Source& source) {
  for (Endpoint& giver : endpoints) {
    for (const Json* response : successes_of(giver, source)) {
      const Json& links = member_or_null(*response, member(*response, "links") != nullptr ? "links" : "x-links");
      for (const auto& [name, written] : members_of(links)) {
        try {
          const Json& link = source.follow(written);
          const auto taker = std::ranges::find_if(endpoints, [&](const Endpoint& one) { return leads_to(link, one); });
          if (taker == endpoints.end()) throw Unusable("it leads to no operation of the plan");
          follow_link(link, giver, *taker);
        } catch (const Unusable& unusable) {
          giver.omissions.push_back(fmt::format("the link `{}`: {}", name, unusable.what()));
        }
      }
    }
  }
}

}  // namespace ordeal::openapi
