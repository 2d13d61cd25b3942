#include <fmt/format.h>

#include <cmath>

#include "core/bytes.hpp"
#include "core/json_text.hpp"

namespace ordeal {
namespace {

constexpr size_t pretty_width = 110;

void write_string(std::string& out, std::string_view text) {
  out += '"';
  for (size_t at = 0; at < text.size();) {
    const char byte = text[at];
    const size_t length = static_cast<unsigned char>(byte) < 0x80 ? 1 : utf8_length(text.substr(at));
    if (length == 0) {
      out += "\\ufffd";
    } else if (byte == '"' || byte == '\\') {
      (out += '\\') += byte;
    } else if (byte == '\n' || byte == '\r' || byte == '\t') {
      out += byte == '\n' ? "\\n" : byte == '\r' ? "\\r" : "\\t";
    } else if (static_cast<unsigned char>(byte) < 0x20 || byte == 0x7f) {
      out += fmt::format("\\u{:04x}", static_cast<int>(byte));
    } else {
      out.append(text, at, length);
    }
    at += std::max<size_t>(length, 1);
  }
  out += '"';
}

void write_scalar(std::string& out, const Json& value) {
  if (value.is_string()) {
    write_string(out, string_of(value));
  } else if (value.is_binary()) {
    out.append(value.get_binary().begin(), value.get_binary().end());
  } else if (value.is_number_unsigned()) {
    out += fmt::format_int(value.get<uint64_t>()).c_str();
  } else if (value.is_number_integer()) {
    out += fmt::format_int(value.get<int64_t>()).c_str();
  } else if (value.is_number_float() && std::isfinite(value.get<double>())) {
    const std::string digits = fmt::format("{}", value.get<double>());
    out += digits;
    if (digits.find_first_of(".e") == std::string::npos) out += ".0";
  } else {
    out += value.is_boolean() ? (value.get<bool>() ? "true" : "false") : "null";
  }
}

// Gives up, with a false, once `out` has grown past `limit`.
bool write_line(std::string& out, const Json& value, bool spaced, size_t limit) {
  if (!value.is_structured()) {
    write_scalar(out, value);
    return out.size() <= limit;
  }
  out += value.is_object() ? '{' : '[';
  for (auto item = value.begin(); item != value.end(); ++item) {
    if (item != value.begin()) out += spaced ? ", " : ",";
    if (value.is_object()) {
      write_string(out, item.key());
      out += spaced ? ": " : ":";
    }
    if (!write_line(out, *item, spaced, limit)) return false;
  }
  out += value.is_object() ? '}' : ']';
  return true;
}

void write_indented(std::string& out, const Json& value, size_t indent) {
  const size_t start = out.size();
  const size_t column = start - (out.rfind('\n') + 1);
  const bool may_break = value.is_structured() && !value.empty();
  if (!may_break || indent > 0) {
    if (write_line(out, value, true, start + pretty_width - std::min(column, pretty_width)) || !may_break) return;
    out.resize(start);
  }
  out += value.is_object() ? '{' : '[';
  for (auto item = value.begin(); item != value.end(); ++item) {
    out += item == value.begin() ? "\n" : ",\n";
    out.append(indent + 2, ' ');
    if (value.is_object()) {
      write_string(out, item.key());
      out += ": ";
    }
    write_indented(out, *item, indent + 2);
  }
  (out += '\n').append(indent, ' ') += value.is_object() ? '}' : ']';
}

}  // namespace

std::string to_text(const Json& value) {
  std::string out;
  write_line(out, value, false, std::string::npos);
  return out;
}

std::string to_pretty_text(const Json& value) {
  std::string out;
  write_indented(out, value, 0);
  return out + '\n';
}

std::string to_plain_text(const Json& value) { return value.is_string() ? string_of(value) : to_text(value); }

}  // namespace ordeal
