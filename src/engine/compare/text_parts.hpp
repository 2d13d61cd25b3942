#pragma once

#include <functional>
#include <optional>

#include "core/json.hpp"
#include "core/role.hpp"

namespace ordeal {

// One word, time or claim in which two texts differ.
struct TextPart {
  // The words before it, which is how it is known again in other texts. Empty if it is the whole text.
  std::string name;
  PerSide<Json> values;
};

// Empty if the texts are not built alike. `is_supplied` tells the story's own words, which name no part.
std::optional<std::vector<TextPart>> differing_parts(const PerSide<std::string_view>& texts,
                                                     const std::function<bool(const std::string&)>& is_supplied);

// The text with each word that could be noise replaced by what `replace` gives for it.
std::string replace_noisy_words(std::string_view text, const std::function<std::string(const std::string&)>& replace);

}  // namespace ordeal
