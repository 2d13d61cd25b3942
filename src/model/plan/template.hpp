#pragma once

#include <map>
#include <string>
#include <vector>

#include "core/path.hpp"
#include "drivers/driver.hpp"

namespace ordeal {

// What templates read while a story runs. Anything may be null where the plan cannot refer to it.
struct Scope {
  const Json* place = nullptr;  // {"port", "port.NAME", "dir", "link.NAME", "link.NAME.port", ...}
  const Json* vars = nullptr;
  uint64_t seed = 0;
  const Json* args = nullptr;
  const Json* last = nullptr;
  const Json* call = nullptr;  // {"request", "fresh"}, for a stub's answer
};

// A JSON value with holes, compiled once.
class Template {
 public:
  struct Hole {
    enum class Source { constant, place, var, seed, arg, last, call, base64 };
    enum class Quote { none, single, twin };  // the shell quotes that it stands inside

    Source source = Source::constant;
    Path path;
    Json constant;
    Escape escape = Escape::none;
    Quote quote = Quote::none;
    std::shared_ptr<const Template> encoded;  // the text that `base64` writes
  };
  using Piece = std::variant<std::string, Hole>;
  using Text = std::vector<Piece>;

  Template() = default;
  explicit Template(Json constant) : constant_(std::move(constant)) {}
  static Template of_text(Text text, Escape escape);
  static Template of_list(std::vector<Template> items);
  static Template of_object(std::vector<Text> keys, std::vector<Template> values);

  // Null if the whole of it is one unset value. Unset members and items are left out.
  Json expand(const Scope& scope) const { return try_expand(scope).value_or(Json()); }
  std::string expand_text(const Scope& scope) const;
  bool reads(Hole::Source source) const;

 private:
  enum class Shape { constant, text, list, object };

  std::optional<Json> try_expand(const Scope& scope) const;

  Shape shape_ = Shape::constant;
  Json constant_;
  Text text_;
  Escape escape_ = Escape::none;
  std::vector<Text> keys_;
  std::vector<Template> children_;
};

// A command line: a list of words, or text for `sh -c`.
std::vector<std::string> expand_command(const Template& command, const Scope& scope);
std::string shell_quote(std::string_view word);

}  // namespace ordeal
