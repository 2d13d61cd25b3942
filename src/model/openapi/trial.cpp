#include "openapi/trial.hpp"

#include "plan/load.hpp"

namespace ordeal::openapi {

std::string loader_complaint(const Json& keys) {
  Json plan = *parse_json(R"({"service": {"driver": "http", "run": "true"}, "operations": {"a": {"send": "GET /"}}})");
  plan.update(keys);
  const auto nothing = [](const std::string& /*name*/) { return std::optional<std::string>(); };
  try {
    Document document("plan.json", to_text(plan));
    load_plan(document, {.environment = nothing, .read_file = nothing}, {});
    return {};
  } catch (const BadInput& bad) {
    return bad.what();
  }
}

}  // namespace ordeal::openapi
