#include "openapi/endpoint.hpp"

#include "openapi/escape.hpp"
#include "openapi/names.hpp"

namespace ordeal::openapi {

std::string Endpoint::add_input(const std::string& place, const std::string& input_name, Json schema, bool required) {
  const std::string wanted = identifier(input_name);
  const std::string arg = claim_name(arg_names.contains(wanted) ? place + "_" + wanted : wanted, arg_names);
  if (!required) schema["optional"] = true;
  append_member(args, arg, std::move(schema));
  inputs.push_back({place, input_name, arg});
  return "{{arg." + arg + "}}";
}

bool Endpoint::needs_arguments() const {
  return !std::ranges::all_of(members_of(args), [](const auto& arg) { return flag_at(arg.second, "optional"); });
}

}  // namespace ordeal::openapi
