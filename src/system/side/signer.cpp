#include "side/signer.hpp"

#include <fmt/format.h>
#include <re2/re2.h>

#include "core/bytes.hpp"
#include "core/json_text.hpp"
#include "drivers/sigv4.hpp"

namespace ordeal {
namespace {

// It reads the request as JSON, and prints a `Name: value` line for each header.
HeaderList sign_by_command(Service& service, const Command& command, const OutgoingRequest& request) {
  Json input{{"method", bytes_to_json(request.method)},
             {"target", request.target},
             {"headers", Json::object()},
             {"body", bytes_to_json(request.body)}};
  for (const auto& [name, value] : request.headers) input["headers"][to_lower(name)] = bytes_to_json(value);
  const CommandResult result = service.process().run(command, to_text(input) + '\n', std::chrono::seconds(30));
  const auto fail = [&](const std::string& why) {
    constexpr size_t longest = 300;
    throw MachineryError(
        fmt::format("`sign` of {} failed: {} {}", service.place().name(), why, first_characters(result.err, longest)));
  };
  if (result.end != CommandResult::End::exited || result.exit != 0) fail(result.description);

  static const RE2 line(R"(\s*([\w!#$%&'*+.^`|~-]+):[ \t]*([^\r\n\x00]*)(?:\r?\n|$))", RE2::Latin1);
  static const RE2 blank(R"(\s*)");
  HeaderList headers;
  re2::StringPiece rest(result.out);
  for (std::string name, value; RE2::Consume(&rest, line, &name, &value);) headers.emplace_back(name, value);
  if (!RE2::FullMatch(rest, blank)) fail("it printed something other than `Name: value` lines.");
  return headers;
}

}  // namespace

std::function<HeaderList(const OutgoingRequest&)> make_signer(Service& service, const Signing& signing,
                                                              const Scope& scope) {
  if (signing.run) {
    return [&service, command = service.place().command_for(expand_command(*signing.run, scope))](
               const OutgoingRequest& request) { return sign_by_command(service, command, request); };
  }
  const Json aws = signing.aws->expand(scope);
  if (!aws.contains("key")) return nullptr;
  // Most of these go into a header.
  const auto text = [&](const char* key) {
    std::string value = aws.contains(key) ? to_plain_text(aws[key]) : "";
    std::erase_if(value, [](unsigned char letter) { return std::iscntrl(letter) != 0; });
    return value;
  };
  const AwsCredentials credentials{text("key"), text("secret"), text("region"), text("service"), text("token")};
  return [&service, credentials](const OutgoingRequest& request) {
    return sign_for_aws(request, credentials, service.instruments().time_of_day());
  };
}

}  // namespace ordeal
