#include "plan/document.hpp"

#include <fmt/format.h>

#include "core/bytes.hpp"

namespace ordeal {
namespace {

constexpr size_t most_diagnostics = 100;

std::string utf16_to_utf8(std::string_view bytes, bool big_endian) {
  const auto unit = [&](size_t at) -> char32_t {
    const auto first = static_cast<unsigned char>(bytes[at]);
    const auto second = static_cast<unsigned char>(bytes[at + 1]);
    return big_endian ? first * 256U + second : second * 256U + first;
  };
  std::string text;
  for (size_t at = 0; at + 1 < bytes.size(); at += 2) {
    char32_t character = unit(at);
    if (character >= 0xD800 && character < 0xDC00 && at + 3 < bytes.size()) {
      at += 2;
      character = 0x10000 + ((character - 0xD800) << 10U) + (unit(at) & 0x3FFU);
    }
    append_utf8(text, character);
  }
  return text;
}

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

// Blanks comments and trailing commas, so that every offset still points into the original.
std::string to_strict_json(std::string text) {
  size_t comma = std::string::npos;
  char previous = ',';
  for (size_t at = 0; at < text.size(); ++at) {
    const char letter = text[at];
    const bool block = text.compare(at, 2, "/*") == 0;
    if (block || text.compare(at, 2, "//") == 0) {
      const size_t close = text.find(block ? "*/" : "\n", at + 2);
      if (block && close == std::string::npos) break;
      const size_t length = block ? close + 2 - at : std::min(close, text.size()) - at;
      text.replace(at, length, length, ' ');
      at += length - 1;
    } else if (std::isspace(static_cast<unsigned char>(letter)) == 0) {
      if ((letter == '}' || letter == ']') && comma != std::string::npos) text[comma] = ' ';
      comma = letter == ',' && previous != ',' && previous != '[' && previous != '{' ? at : std::string::npos;
      previous = letter;
      if (letter != '"') continue;
      for (++at; at < text.size() && text[at] != '"'; ++at) {
        if (text[at] == '\\') ++at;
      }
    }
  }
  return text;
}

}  // namespace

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
  const std::string name = to_lower(file_);
  if (text_.find_first_not_of(" \t\n") == std::string::npos) {
    complain(0, 0, "the file is empty");
  } else if (name.ends_with(".yaml") || name.ends_with(".yml")) {
    read_yaml();
  } else {
    read_json();
  }
  find_duplicate_keys(span_);
  throw_if_bad();
}

void Document::read_json() {
  const std::string strict = to_strict_json(text_);
  JsonError error;
  if (auto value = parse_json(strict, &error)) {
    value_ = std::move(*value);
    span_ = locate_json(strict);
  } else {
    // The library quotes all that it last read, which may be most of the file.
    complain(error.offset, error.offset + 1, "bad JSON: " + error.message.substr(0, error.message.find("; last read")));
  }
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

void Document::complain(size_t begin, size_t end, std::string message, std::string hint) {
  if (diagnostics_.size() == most_diagnostics || !said_.emplace(begin, message).second) return;
  const std::string_view text = text_;
  begin = std::min(begin, text.size());
  const size_t line_begin = begin == 0 ? 0 : text.rfind('\n', begin - 1) + 1;
  const size_t line_end = std::min(text.find('\n', begin), text.size());
  diagnostics_.push_back({.message = std::move(message),
                          .hint = std::move(hint),
                          .file = file_,
                          .line = 1 + static_cast<size_t>(std::ranges::count(text.substr(0, begin), '\n')),
                          .column = 1 + count_characters(text.substr(line_begin, begin - line_begin)),
                          .width = count_characters(text.substr(begin, std::clamp(end, begin, line_end) - begin)),
                          .source_line = std::string(text.substr(line_begin, line_end - line_begin))});
}

void Document::throw_if_bad() {
  if (diagnostics_.empty()) return;
  std::ranges::stable_sort(diagnostics_, {}, [](const Diagnostic& one) { return std::pair(one.line, one.column); });
  throw BadInput(std::move(diagnostics_));
}

}  // namespace ordeal
