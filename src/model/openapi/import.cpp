#include "openapi/import.hpp"

#include <re2/re2.h>

#include "core/bytes.hpp"
#include "openapi/credentials.hpp"
#include "openapi/flow.hpp"
#include "openapi/listing.hpp"
#include "openapi/reply.hpp"
#include "openapi/request.hpp"
#include "openapi/trial.hpp"

namespace ordeal::openapi {
namespace {

// "GET /path" where there is no more to it.
Json shortest_send(const Json& send) {
  return send.size() == 2 ? Json(text_at(send, "method") + " " + text_at(send, "path")) : send;
}

Json send_without_arguments(Json send) {
  for (const char* part : {"query", "headers", "body", "form"}) {
    Json fixed = Json::object();
    for (const auto& [name, value] : members_of(member_or_null(send, part))) {
      if (string_of(value).find("{{arg.") == std::string::npos) fixed[name] = value;
    }
    send[part] = fixed;
    if (fixed.empty()) send.erase(part);
  }
  return shortest_send(send);
}

Json plan_of(const Endpoint& endpoint) {
  Json plan = Json::object();
  if (!endpoint.args.empty()) plan["args"] = endpoint.args;
  plan["send"] = shortest_send(endpoint.send);
  if (!endpoint.yields.empty()) plan["yields"] = endpoint.yields;
  return plan;
}

class Importer {
 public:
  Importer(const std::string& file, const FileReader& read) : source_(file, read) {}

  Import run() && {
    import_.base_path = base_path_in(source_.root()).value_or("");
    for (Endpoint& endpoint : list_endpoints(source_, import_.skipped)) {
      try {
        translate(endpoint);
        endpoints_.push_back(std::move(endpoint));
      } catch (const Unusable& unusable) {
        import_.skipped.push_back({endpoint.name, endpoint.route(), unusable.what()});
      }
    }
    import_.credentials = credentials_.vars();
    // The loader has the last word, so that one odd operation cannot spoil the plan.
    if (!complaint_about(endpoints_).empty())
      std::erase_if(endpoints_, [&](auto& one) { return skip_if_refused(one); });
    import_.types = types_needed_by(operations_of(endpoints_), translator_.types());
    import_.headers = extract_shared_headers(endpoints_);
    follow_links(endpoints_, source_);
    infer_flow(endpoints_, import_.types, source_);
    add_probes();
    for (const Endpoint& endpoint : endpoints_) {
      const std::string summary(first_characters(text_at(*endpoint.operation, "summary"), 100));
      import_.operations.push_back({endpoint.name, plan_of(endpoint), summary, endpoint.omissions});
    }
    return std::move(import_);
  }

 private:
  void translate(Endpoint& endpoint) {
    if (!endpoint.operation->is_object()) throw Unusable("it is not an object");
    endpoint.operation = &source_.follow(*endpoint.operation);
    if (reply_shape(endpoint, source_).is_stream) throw Unusable("its reply is a stream of events, which does not end");
    auto base = base_path_in(*endpoint.operation);
    if (!base) base = base_path_in(*endpoint.path_item);
    const bool is_usual = !import_.base_path.empty() && base.value_or(import_.base_path) == import_.base_path;
    translator_.omissions.clear();
    add_parameters(endpoint, is_usual ? "{{raw.var.base_path}}" : base.value_or(""), source_, translator_);
    add_body(endpoint, source_, translator_);
    credentials_.add_to(endpoint);
    std::ranges::copy(translator_.omissions, std::back_inserter(endpoint.omissions));
  }

  static Json operations_of(std::span<const Endpoint> endpoints) {
    Json operations = Json::object();
    for (const Endpoint& endpoint : endpoints) append_member(operations, endpoint.name, plan_of(endpoint));
    return operations;
  }

  std::string complaint_about(std::span<const Endpoint> endpoints) const {
    Json vars = object_of("base_path", "");
    for (const auto& var : import_.credentials) vars[var.first] = "";
    const Json operations = operations_of(endpoints);
    return loader_complaint(
        {{"vars", vars}, {"types", types_needed_by(operations, translator_.types())}, {"operations", operations}});
  }

  bool skip_if_refused(const Endpoint& endpoint) {
    const std::string complaint = complaint_about({&endpoint, 1});
    if (!complaint.empty()) import_.skipped.push_back({endpoint.name, endpoint.route(), complaint});
    return !complaint.empty();
  }

  bool is_written_to(const Endpoint& list) const {
    return std::ranges::any_of(endpoints_, [&](const Endpoint& other) {
      return other.method != "GET" && other.method != "HEAD" && other.path.starts_with(list.path);
    });
  }

  void add_probes() {
    // Each is read after every event, on both sides.
    constexpr size_t most_probes = 8;
    static const RE2 own_address(R"(/(openapi|swagger|api-docs)(\.json|\.ya?ml)?$)");
    std::vector<const Endpoint*> lists;
    for (const Endpoint& endpoint : endpoints_) {
      if (endpoint.method != "GET" || endpoint.needs_arguments()) continue;
      const ReplyShape reply = reply_shape(endpoint, source_);
      const bool is_collection = std::ranges::any_of(
          endpoints_, [&](const Endpoint& other) { return other.method == "POST" && other.path == endpoint.path; });
      if (RE2::PartialMatch(endpoint.path, own_address)) {
        import_.interface = object_of("send", send_without_arguments(endpoint.send));
      } else if (reply.is_list || (is_collection && !reply.is_described && endpoint.path.ends_with('s'))) {
        lists.push_back(&endpoint);
      }
    }
    std::ranges::stable_partition(lists, [&](const Endpoint* list) { return is_written_to(*list); });
    for (const Endpoint* list : lists) {
      if (import_.state.size() >= most_probes) import_.spare_probes.push_back(list->name);
      append_member(import_.state, list->name, object_of("send", send_without_arguments(list->send)));
    }
  }

  Source source_;
  Translator translator_{source_};
  Credentials credentials_{source_};
  std::vector<Endpoint> endpoints_;
  Import import_;
};

}  // namespace

Import import_document(const std::string& file, const FileReader& read) { return Importer(file, read).run(); }

}  // namespace ordeal::openapi
