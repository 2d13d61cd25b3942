#include "core/bytes.hpp"
#include "drivers/exec.hpp"
#include "faults/kind.hpp"

namespace ordeal {
namespace {

std::optional<std::string> damage_content(std::string content, const Json& settings) {
  const std::string how = settings.value("how", "truncate");
  const size_t wanted = settings.value("bytes", size_t{1});
  const size_t bytes = std::min(wanted, content.size());
  if (how == "delete") return std::nullopt;
  if (how == "truncate") content.resize(content.size() - bytes);
  if (how == "flip" && bytes > 0) content[content.size() - bytes] = static_cast<char>(~content[content.size() - bytes]);
  if (how == "append") {
    const Json* data = member(settings, "data");
    content += data != nullptr ? json_to_bytes(*data) : std::string(wanted, '\0');
  }
  return content;
}

}  // namespace

// A torn, rotted or lost file in the data folder.
FaultKind damage_fault() {
  using Type = FaultSetting::Type;
  return {.name = "damage",
          .target = FaultKind::Target::process,
          .settings = {{"file", Type::texts, true},
                       {"how", Type::text, false, {"truncate", "flip", "append", "delete"}},
                       {"bytes", Type::count},
                       {"data", Type::bytes}},
          .start =
              [](Levers& levers, const Json& settings) {
                levers.edit_files(to_words(settings.at("file")),
                                  [&](std::string content) { return damage_content(std::move(content), settings); });
                return Reply();
              },
          .lingers = true,
          .offline = true};
}

}  // namespace ordeal
