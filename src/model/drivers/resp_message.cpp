#include "drivers/resp_message.hpp"

#include <fmt/format.h>

#include <charconv>
#include <sstream>

#include "core/bytes.hpp"
#include "core/json_text.hpp"
#include "drivers/driver.hpp"

namespace ordeal {
namespace {

bool is_resp_bulk(char type) { return type == '$' || type == '!' || type == '='; }
bool is_resp_aggregate(char type) { return type == '*' || type == '%' || type == '~' || type == '>' || type == '|'; }

// An attribute is a map, and then the value that it is about.
int64_t resp_items(char type, int64_t length) {
  return type == '|' ? 2 * length + 1 : type == '%' ? 2 * length : length;
}

std::optional<int64_t> resp_length(std::string_view text) {
  int64_t length = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), length);
  const bool fits = length >= -1 && length <= static_cast<int64_t>(max_reply_bytes);
  return error == std::errc() && end == text.end() && fits ? std::optional(length) : std::nullopt;
}

Json resp_error(std::string_view text) {
  return Reply::of_error(bytes_to_json(text.substr(0, text.find(' '))), bytes_to_json(text)).value;
}

Json read_resp_value(std::string_view& rest, int depth, Json& attributes) {
  const char type = rest.front();
  const std::string_view line = rest.substr(1, rest.find("\r\n") - 1);
  rest.remove_prefix(line.size() + 3);
  if (type == '+') return bytes_to_json(line);
  if (type == '-') return resp_error(line);
  if (type == '#') return line == "t";
  if (type == '_') return nullptr;
  if (!is_resp_bulk(type) && !is_resp_aggregate(type)) {
    auto number = parse_json(line);
    if (!number || !is_number(*number)) return bytes_to_json(line);
    // This type is a double, which versions of a server spell with more or fewer digits.
    return type == ',' && number->is_binary() ? Json(to_double(*number)) : std::move(*number);
  }
  const int64_t length = *resp_length(line);
  if (length < 0) return nullptr;
  if (is_resp_bulk(type)) {
    const std::string_view bytes = rest.substr(0, static_cast<size_t>(length));
    rest.remove_prefix(bytes.size() + 2);
    constexpr size_t format_prefix = 4;  // "txt:"
    if (type == '=') return bytes_to_json(bytes.substr(std::min(bytes.size(), format_prefix)));
    return type == '!' ? resp_error(bytes) : bytes_to_json(bytes);
  }
  if (depth == max_json_depth) throw std::length_error("too deep");
  Json items = Json::array();
  for (int64_t left = resp_items(type, length) - (type == '|' ? 1 : 0); left > 0; --left)
    items.push_back(read_resp_value(rest, depth + 1, attributes));
  if (type != '|') return items;
  for (Json& item : items) attributes.push_back(std::move(item));
  return read_resp_value(rest, depth + 1, attributes);
}

// The frame from the value on that its attributes are about.
std::string_view without_attributes(std::string_view frame) {
  Json ignored;
  while (frame.starts_with('|')) {
    const std::string_view line = frame.substr(1, frame.find("\r\n") - 1);
    const int64_t length = *resp_length(line);
    if (length < 0) break;
    frame.remove_prefix(line.size() + 3);
    for (int64_t left = 2 * length; left > 0; --left) read_resp_value(frame, 0, ignored);
  }
  return frame;
}

size_t append_resp_words(std::string& bytes, const Json& word) {
  if (!word.is_array()) {
    const std::string text = json_to_bytes(word);
    bytes.append("$").append(fmt::format_int(text.size()).c_str()).append("\r\n").append(text).append("\r\n");
    return 1;
  }
  size_t count = 0;
  for (const Json& item : word) count += append_resp_words(bytes, item);
  return count;
}

}  // namespace

std::optional<std::string_view> RespReader::feed(std::string_view bytes) {
  if (wanted_ == 0) {
    start_ = scanned_;
    wanted_ = 1;
  }
  if (!bytes.empty()) {
    buffer_.erase(0, start_);
    scanned_ -= std::exchange(start_, 0);
    buffer_ += bytes;
  }
  while (wanted_ > 0 && error_.empty() && scan_one()) --wanted_;
  if (wanted_ == 0) return std::string_view(buffer_).substr(start_, scanned_ - start_);
  if (buffer_.size() - start_ > max_reply_bytes) error_ = "the value is past the reply limit";
  return std::nullopt;
}

bool RespReader::scan_one() {
  if (scanned_ == buffer_.size()) return false;
  const char type = buffer_[scanned_];
  if (takes_ == Takes::commands && scanned_ == start_ && type != '*') {
    const size_t feed = buffer_.find('\n', scanned_);
    if (feed != std::string::npos) scanned_ = feed + 1;
    return feed != std::string::npos;
  }
  const bool sized = is_resp_bulk(type) || is_resp_aggregate(type);
  if (!sized && std::string_view("+-:_,#(").find(type) == std::string_view::npos) {
    error_ = fmt::format("no RESP value starts with the byte 0x{:02x}", static_cast<unsigned char>(type));
    return false;
  }
  const size_t line_end = buffer_.find("\r\n", scanned_);
  if (line_end == std::string::npos) return false;
  size_t end = line_end + 2;
  if (sized) {
    const auto length = resp_length(std::string_view(buffer_).substr(scanned_ + 1, line_end - scanned_ - 1));
    if (!length) {
      error_ = "a length is not a number, or is past the reply limit";
      return false;
    }
    if (is_resp_bulk(type) && *length >= 0) end += static_cast<size_t>(*length) + 2;
    if (end > buffer_.size()) return false;
    if (buffer_.compare(end - 2, 2, "\r\n") != 0) {
      error_ = "a string is longer than its length says";
      return false;
    }
    if (is_resp_aggregate(type) && *length >= 0) wanted_ += resp_items(type, *length);
  }
  scanned_ = end;
  return true;
}

Reply resp_to_reply(std::string_view frame) {
  try {
    const char type = without_attributes(frame).front();
    Json attributes;
    Json value = read_resp_value(frame, 0, attributes);
    Reply reply;
    if ((type == '-' || type == '!') && value.is_object()) {
      reply.outcome = Outcome::refusal(to_plain_text(value["error"]["type"]));
      reply.value = std::move(value);
    } else {
      reply.value = object_of("value", std::move(value));
    }
    if (!attributes.is_null()) append_member(reply.value, "attributes", std::move(attributes));
    return reply;
  } catch (const std::length_error&) {
    return Reply::failed(Failure::malformed);
  }
}

bool is_resp_reply(std::string_view frame, std::string_view command) {
  try {
    frame = without_attributes(frame);
    if (!frame.starts_with('>')) return true;
    Json ignored;
    const Json push = command.ends_with("subscribe") ? read_resp_value(frame, 0, ignored) : Json();
    return push.is_array() && !push.empty() && to_plain_text(push.front()) == command;
  } catch (const std::length_error&) {
    return true;  // and a malformed one
  }
}

Json inline_command_words(std::string_view line) {
  if (line.find_first_of("\"'") != std::string_view::npos) return Json::array({bytes_to_json(line)});
  Json words = Json::array();
  std::istringstream text{std::string(line)};
  for (std::string word; text >> word;) words.push_back(bytes_to_json(word));
  return words;
}

std::string encode_resp_command(const Json& words) {
  std::string bytes;
  const size_t count = append_resp_words(bytes, words);
  return fmt::format("*{}\r\n{}", count, bytes);
}

}  // namespace ordeal
