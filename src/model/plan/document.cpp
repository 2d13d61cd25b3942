#include "plan/document.hpp"

#include <fmt/format.h>

#include "core/bytes.hpp"
#include "core/charset.hpp"
#include "plan/merge_patch.hpp"
#include "plan/syntax.hpp"

namespace ordeal {
namespace {

constexpr size_t most_diagnostics = 100;
constexpr size_t most_warnings = 10;
constexpr size_t longest_quoted_line = 65536;

std::string utf16_to_utf8(std::string_view bytes, bool big_endian) {
  if (bytes.size() % 2 != 0 && bytes.back() == '\n') bytes.remove_suffix(1);  // as `echo >>` adds it
  const Transcoded read = to_utf8(bytes, big_endian ? "UTF-16BE" : "UTF-16LE").value_or(Transcoded{.bytes_left = 1});
  // What is no character becomes a byte that is not UTF-8, which is then reported at its place.
  return read.bytes_left == 0 ? read.text : read.text + '\xFF';
}

void shift_span(JsonSpan& span, size_t by) {
  for (size_t* place : {&span.begin, &span.end, &span.key_begin, &span.key_end}) *place += by;
  for (JsonSpan& child : span.children) shift_span(child, by);
}

// The usual causes of a syntax error that its place does not show. A parser may notice one a line late.
std::string hint_for_syntax(std::string_view lines, bool is_yaml) {
  const auto has = [&](std::string_view part) { return lines.find(part) != std::string_view::npos; };
  if (has("```")) return "remove the Markdown fence";
  if (has("<<<<<<< ") || has(">>>>>>> ")) return "a merge conflict is left here";
  if (has("\u00A0")) return "there is a no-break space on this line or the one before";
  if (has("\u201C") || has("\u201D")) return "quotes must be straight";
  if (is_yaml && (lines.starts_with('\t') || has("\n\t") || has(" \t")))
    return "YAML is indented with spaces, not tabs";
  return {};
}

}  // namespace

std::string decode_text(std::string_view bytes) {
  const bool wide = bytes.size() >= 2;
  const bool big_endian = bytes.starts_with("\xFE\xFF") || (wide && bytes[0] == '\0');
  const bool little_endian = bytes.starts_with("\xFF\xFE") || (wide && bytes[1] == '\0');
  std::string text = big_endian || little_endian ? utf16_to_utf8(bytes, big_endian) : std::string(bytes);
  if (text.starts_with("\xEF\xBB\xBF")) text.erase(0, 3);
  replace_all(text, "\r\n", "\n");
  std::ranges::replace(text, '\r', '\n');
  return text;
}

Document::Document(std::string file, std::string_view bytes) : file_(std::move(file)) {
  if (bytes.size() > max_document_bytes) {
    throw BadInput(fmt::format("{} is larger than the limit of {} MiB", file_, max_document_bytes >> 20U));
  }
  text_ = decode_text(bytes);
  for (size_t at = 0, length = 0; at < text_.size(); at += length) {
    length = utf8_length(std::string_view(text_).substr(at));
    if (length > 0) continue;
    complain(at, at + 1, "the file is neither UTF-8 nor UTF-16", "save it as UTF-8");
    throw_if_bad();
  }
  if (text_.find_first_not_of(" \t\n") == std::string::npos) {
    complain(0, 0, "the file is empty");
  } else {
    PlacedValue read = is_yaml() ? read_yaml_syntax(text_, *this) : read_json_syntax(text_, *this);
    value_ = std::move(read.value);
    span_ = std::move(read.span);
  }
  find_duplicate_keys(span_);
  throw_if_bad();
}

void Document::extend(Document base) {
  text_ += '\n';
  base_files_[text_.size()] = base.file_;
  for (const auto& [begin, file] : base.base_files_) base_files_[text_.size() + begin] = file;
  shift_span(base.span_, text_.size());
  text_ += base.text_;
  std::ranges::move(base.warnings_, std::back_inserter(warnings_));

  // What the whole lacks is said of this file.
  base.span_.begin = span_.begin;
  base.span_.end = span_.end;
  merge_patch(base.value_, base.span_, value_, span_, NewObjects::stay_whole);
  value_ = std::move(base.value_);
  span_ = std::move(base.span_);
}

bool Document::is_yaml() const {
  const std::string name = to_lower(file_);
  return name.ends_with(".yaml") || name.ends_with(".yml");
}

void Document::find_duplicate_keys(const JsonSpan& span) {
  std::set<std::string_view> keys;
  for (const JsonSpan& child : span.children) {
    if (child.key_end > child.key_begin && !keys.insert(child.key).second) {
      complain(child.key_begin, child.key_end, fmt::format("the key `{}` is given twice", child.key), "keep one");
    }
    find_duplicate_keys(child);
  }
}

size_t Document::start_of_line(size_t at) const { return at == 0 ? 0 : text_.rfind('\n', at - 1) + 1; }

Diagnostic Document::placed(size_t begin, size_t end, std::string message, std::string hint) const {
  const std::string_view text = text_;
  begin = std::min(begin, text.size());
  const size_t line_begin = start_of_line(begin);
  const size_t line_end = std::min(text.find('\n', begin), text.size());
  const std::string_view line = text.substr(line_begin, line_end - line_begin);
  const auto after = base_files_.upper_bound(begin);
  const auto [file_begin, file] =
      after == base_files_.begin() ? std::pair<const size_t, std::string>(0, file_) : *std::prev(after);
  return {.message = std::move(message),
          .hint = std::move(hint),
          .file = file,
          .line = 1 + static_cast<size_t>(std::ranges::count(text.substr(file_begin, begin - file_begin), '\n')),
          .column = 1 + count_characters(text.substr(line_begin, begin - line_begin)),
          .width = count_characters(text.substr(begin, std::clamp(end, begin, line_end) - begin)),
          .source_line = std::string(line.substr(0, longest_quoted_line))};
}

bool Document::has_heard_enough() const { return diagnostics_.size() == most_diagnostics; }

void Document::complain(size_t begin, size_t end, std::string message, std::string hint) {
  if (has_heard_enough() || !said_.emplace(begin, message).second) return;
  diagnostics_.push_back(placed(begin, end, std::move(message), std::move(hint)));
}

void Document::complain(Diagnostic elsewhere) {
  if (!has_heard_enough() && said_.emplace(elsewhere.line, elsewhere.file).second)
    diagnostics_.push_back(std::move(elsewhere));
}

void Document::complain_of_syntax(size_t at, std::string message, std::string hint) {
  at = std::min(at, text_.size());
  const size_t from = start_of_line(std::max<size_t>(start_of_line(at), 1) - 1);
  if (hint.empty())
    hint = hint_for_syntax(std::string_view(text_).substr(from, text_.find('\n', at) - from), is_yaml());
  complain(at, at + 1, std::move(message), std::move(hint));
}

void Document::warn(size_t begin, size_t end, std::string message, std::string hint) {
  if (warnings_.size() < most_warnings) warnings_.push_back(placed(begin, end, std::move(message), std::move(hint)));
}

void Document::throw_if_bad() {
  if (diagnostics_.empty()) return;
  std::ranges::stable_sort(diagnostics_, {}, [&](const Diagnostic& one) {
    return std::tuple(one.file != file_, one.file, one.line, one.column);
  });
  throw BadInput(std::move(diagnostics_));
}

}  // namespace ordeal
