#include "changes/wildcards.hpp"

#include <fnmatch.h>
#include <re2/re2.h>

#include "core/bytes.hpp"

namespace ordeal {

std::string with_wildcards(const std::string& text, const Events& events) {
  static const RE2 special(R"([\\*?\[])");
  static const RE2 data(R"(<id \d+>|<new id>|[\w-]*\d[\w-]*)");
  static const RE2 runs(R"(\x00+)");
  const std::string hole(1, '\0');
  std::string pattern = text;
  RE2::GlobalReplace(&pattern, data, hole);
  for (const Event& event : events) {
    visit_values(event.args, [&](const Json& value) {
      if (!value.is_string() || string_of(value).empty()) return;
      for (const std::string& spelling : {string_of(value), percent_encode(string_of(value))})
        RE2::GlobalReplace(&pattern, RE2(R"((^|\W))" + RE2::QuoteMeta(spelling) + R"((\W|$))", RE2::Quiet),
                           "\\1" + hole + "\\2");
    });
  }
  RE2::GlobalReplace(&pattern, special, R"(\\\0)");
  RE2::GlobalReplace(&pattern, runs, "*");
  return pattern;
}

bool fits_wildcards(const std::string& pattern, const std::string& text) {
  return fnmatch(pattern.c_str(), text.c_str(), 0) == 0;
}

}  // namespace ordeal
