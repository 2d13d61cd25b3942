#include "plan/template.hpp"

#include "core/bytes.hpp"
#include "core/json_text.hpp"
#include "drivers/exec.hpp"

namespace ordeal {
namespace {

using Hole = Template::Hole;

std::optional<Json> look_up(const Hole& hole, const Scope& scope) {
  const Json* root = nullptr;
  switch (hole.source) {
    case Hole::Source::constant: return std::optional<Json>(std::in_place, hole.constant);
    case Hole::Source::seed: return Json(scope.seed);
    case Hole::Source::place: root = scope.place; break;
    case Hole::Source::var: root = scope.vars; break;
    case Hole::Source::arg: root = scope.args; break;
    case Hole::Source::last: root = scope.last; break;
    case Hole::Source::call: root = scope.call; break;
    case Hole::Source::base64: {
      const Json text = hole.encoded->expand(scope);
      return text.is_null() ? std::nullopt : std::optional<Json>(to_base64(json_to_bytes(text)));
    }
  }
  const Json* value = root != nullptr ? find_at(*root, hole.path) : nullptr;
  return value != nullptr ? std::optional<Json>(std::in_place, *value) : std::nullopt;
}

std::string escape_for_shell(const Json& value, Hole::Quote quote) {
  std::string text;
  if (quote == Hole::Quote::none) {
    for (const std::string& word : to_words(value)) text.append(text.empty() ? "" : " ").append(shell_quote(word));
    return text;
  }
  for (const char letter : json_to_bytes(value)) {
    if (quote == Hole::Quote::single && letter == '\'') text += "'\\'";
    if (quote == Hole::Quote::twin && std::string_view("\"$`\\").find(letter) != std::string_view::npos) text += '\\';
    text += letter;
  }
  return text;
}

std::string escape_value(const Json& value, const Hole& hole) {
  if (hole.escape == Escape::shell) return escape_for_shell(value, hole.quote);
  std::string text = json_to_bytes(value);
  if (hole.escape == Escape::url) return percent_encode(text);
  if (hole.escape == Escape::none) return text;
  std::string safe;
  for (const char letter : text) {
    const bool control = std::iscntrl(static_cast<unsigned char>(letter)) != 0;
    safe += control ? percent_encode({&letter, 1}) : std::string(1, letter);
  }
  return safe;
}

// An unset value reads as nothing, and clears `complete`.
std::string join_pieces(const Template::Text& pieces, const Scope& scope, bool& complete) {
  std::string text;
  for (const Template::Piece& piece : pieces) {
    if (const auto* literal = std::get_if<std::string>(&piece)) {
      text += *literal;
    } else if (const auto value = look_up(std::get<Hole>(piece), scope)) {
      text += escape_value(*value, std::get<Hole>(piece));
    } else {
      complete = false;
    }
  }
  return text;
}

bool text_reads(const Template::Text& text, Hole::Source source) {
  return std::ranges::any_of(text, [&](const Template::Piece& piece) {
    const Hole* hole = std::get_if<Hole>(&piece);
    return hole != nullptr && (hole->source == source || (hole->encoded && hole->encoded->reads(source)));
  });
}

}  // namespace

Template Template::of_text(Text text, Escape escape) {
  Template result;
  result.shape_ = Shape::text;
  result.text_ = std::move(text);
  result.escape_ = escape;
  return result;
}

Template Template::of_list(std::vector<Template> items) {
  Template result;
  result.shape_ = Shape::list;
  result.children_ = std::move(items);
  return result;
}

Template Template::of_object(std::vector<Text> keys, std::vector<Template> values) {
  Template result = of_list(std::move(values));
  result.shape_ = Shape::object;
  result.keys_ = std::move(keys);
  return result;
}

std::optional<Json> Template::try_expand(const Scope& scope) const {
  if (shape_ == Shape::constant) return std::optional<Json>(std::in_place, constant_);
  if (shape_ == Shape::text) {
    // A lone template is the value itself: a whole path or command is not escaped into one word.
    const auto* lone = text_.size() == 1 ? std::get_if<Hole>(&text_.front()) : nullptr;
    if (lone != nullptr) {
      auto value = look_up(*lone, scope);
      const bool is_text = value && (!value->is_structured() || member(*value, "$base64") != nullptr);
      if (!is_text || lone->escape != Escape::header) return value;
    }
    bool complete = true;
    const std::string text = join_pieces(text_, scope, complete);
    if (!complete && escape_ == Escape::header) return std::nullopt;
    return bytes_to_json(text);
  }
  Json whole = shape_ == Shape::list ? Json::array() : Json::object();
  for (size_t at = 0; at < children_.size(); ++at) {
    auto value = children_[at].try_expand(scope);
    if (!value) continue;
    if (shape_ == Shape::list) {
      whole.push_back(std::move(*value));
      continue;
    }
    bool complete = true;
    std::string key = join_pieces(keys_[at], scope, complete);
    if (Json* same_key = member(whole, key)) {
      *same_key = std::move(*value);
    } else if (complete) {
      append_member(whole, std::move(key), std::move(*value));
    }
  }
  return whole;
}

std::string Template::expand_text(const Scope& scope) const {
  const auto value = try_expand(scope);
  return value ? json_to_bytes(*value) : std::string();
}

bool Template::reads(Hole::Source source) const {
  return text_reads(text_, source) || std::ranges::any_of(keys_, [&](auto& key) { return text_reads(key, source); }) ||
         std::ranges::any_of(children_, [&](const Template& child) { return child.reads(source); });
}

std::vector<std::string> expand_command(const Template& command, const Scope& scope) {
  const Json line = command.expand(scope);
  if (line.is_array()) return to_words(line);
  return {"/bin/sh", "-c", json_to_bytes(line)};
}

std::string shell_quote(std::string_view word) {
  const bool plain = !word.empty() && std::ranges::all_of(word, [](char letter) {
    return std::isalnum(static_cast<unsigned char>(letter)) != 0 ||
           std::string_view("_-./:,+@%=").find(letter) != std::string_view::npos;
  });
  std::string text(word);
  if (plain) return text;
  replace_all(text, "'", "'\\''");
  return "'" + text + "'";
}

}  // namespace ordeal
