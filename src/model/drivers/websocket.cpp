#include "drivers/websocket.hpp"

#include "core/bytes.hpp"
#include "documents/format.hpp"
#include "drivers/driver.hpp"

namespace ordeal {
namespace {

constexpr unsigned last_frame_bit = 0x80;
constexpr unsigned extension_bits = 0x70;
constexpr unsigned opcode_bits = 0x0F;
constexpr unsigned control_bit = 0x08;
constexpr unsigned mask_bit = 0x80;
// A length up to 125 stands for itself. These say that it follows in two or in eight bytes.
constexpr unsigned two_byte_length = 126;
constexpr unsigned eight_byte_length = 127;
constexpr size_t mask_size = 4;

uint64_t read_big_endian(std::string_view bytes) {
  uint64_t number = 0;
  for (const char byte : bytes) number = number << 8U | static_cast<unsigned char>(byte);
  return number;
}

void apply_mask(std::span<char> payload, std::string_view mask) {
  for (size_t at = 0; at < payload.size(); ++at) payload[at] = static_cast<char>(payload[at] ^ mask[at % mask_size]);
}

}  // namespace

Json WebSocketMessage::to_json() const {
  if (kind == Kind::text) return object_of("data", json_or_bytes(payload));
  if (kind != Kind::close) return object_of("binary", bytes_to_json(payload));
  constexpr uint64_t no_code_given = 1005;
  Json how = object_of("code", payload.size() < 2 ? no_code_given : read_big_endian(payload.substr(0, 2)));
  append_member(how, "reason", bytes_to_json(payload.substr(std::min<size_t>(payload.size(), 2))));
  return object_of("closed", std::move(how));
}

std::string WebSocketMessage::encode(bool masked) const {
  const size_t size = payload.size();
  const unsigned length_bytes = size < two_byte_length ? 0 : size <= UINT16_MAX ? 2 : 8;
  const size_t length = length_bytes == 0 ? size : length_bytes == 2 ? two_byte_length : eight_byte_length;
  std::string frame{static_cast<char>(last_frame_bit | static_cast<unsigned>(kind)),
                    static_cast<char>((masked ? mask_bit : 0) | length)};
  for (unsigned left = length_bytes; left > 0; --left) frame += static_cast<char>(size >> (8 * (left - 1)));
  // Always the same, so that both sides and every run get the same bytes.
  constexpr std::string_view mask = "mask";
  frame.append(masked ? mask : "").append(payload);
  if (masked) apply_mask(std::span(frame).last(size), mask);
  return frame;
}

std::optional<WebSocketReader::Frame> WebSocketReader::take_frame() {
  const std::string_view bytes = unread();
  if (bytes.size() < 2) return std::nullopt;
  const auto first = static_cast<unsigned char>(bytes[0]);
  const auto second = static_cast<unsigned char>(bytes[1]);
  Frame frame{(first & last_frame_bit) != 0, static_cast<uint8_t>(first & opcode_bits), (second & mask_bit) != 0};
  const unsigned short_length = second & ~mask_bit;
  const size_t length_bytes = short_length == two_byte_length ? 2 : short_length == eight_byte_length ? 8 : 0;
  const size_t head = 2 + length_bytes + (frame.is_masked ? mask_size : 0);
  if (bytes.size() < head) return std::nullopt;
  const uint64_t length = length_bytes == 0 ? short_length : read_big_endian(bytes.substr(2, length_bytes));

  const bool is_control = (frame.opcode & control_bit) != 0;
  if ((first & extension_bits) != 0 || (frame.opcode & ~control_bit) > 2) error_ = "a frame is of no known kind";
  if (is_control && (!frame.is_last || length_bytes > 0)) error_ = "a control frame is split or too long";
  if (!is_control && (frame.opcode == 0) != unfinished_.has_value())
    error_ = "the frames of a message are out of order";
  if (!is_control && length > max_reply_bytes - (unfinished_ ? unfinished_->payload.size() : 0))
    error_ = "a message is past the reply limit";
  if (!error_.empty() || bytes.size() - head < length) return std::nullopt;

  frame.payload = bytes.substr(head, length);
  if (frame.is_masked) apply_mask(frame.payload, bytes.substr(head - mask_size, mask_size));
  start_ += head + length;
  return frame;
}

std::optional<WebSocketMessage> WebSocketReader::feed(std::string_view bytes) {
  if (!error_.empty()) return std::nullopt;
  if (!bytes.empty()) buffer_.erase(0, std::exchange(start_, 0)).append(bytes);
  while (auto frame = take_frame()) {
    const auto kind = static_cast<WebSocketMessage::Kind>(frame->opcode);
    // These may come between the frames of another message.
    if ((frame->opcode & control_bit) != 0) return WebSocketMessage{kind, std::move(frame->payload), frame->is_masked};
    if (!unfinished_) unfinished_ = WebSocketMessage{kind, {}, frame->is_masked};
    unfinished_->payload += frame->payload;
    if (frame->is_last) return std::exchange(unfinished_, std::nullopt);
  }
  return std::nullopt;
}

}  // namespace ordeal
