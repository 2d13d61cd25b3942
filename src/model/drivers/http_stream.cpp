#include "drivers/http_stream.hpp"

#include "core/bytes.hpp"
#include "documents/media_type.hpp"
#include "documents/parsers.hpp"

namespace ordeal {
namespace {

using MessageKind = WebSocketMessage::Kind;

Json closed_message(std::string_view how) { return object_of("closed", how); }

}  // namespace

HttpStream::HttpStream(const Json& send, ClientState& client)
    : call_(send, client),
      is_websocket_(member(send, "websocket") != nullptr),
      is_duplex_(member(send, "duplex") != nullptr) {
  reader_.begin(call_.method() == "HEAD" ? HttpReader::Kind::response_to_head : HttpReader::Kind::response,
                HttpReader::Body::taken_as_it_comes);
}

std::optional<std::string> HttpStream::encode_message(const Json& message) const {
  if (has_sent_close_ || (!is_websocket_ && !is_duplex_)) return std::nullopt;
  const bool is_binary = member(message, "$base64") != nullptr;
  std::string bytes = json_to_bytes(message);
  if (is_websocket_) return WebSocketMessage{is_binary ? MessageKind::binary : MessageKind::text, bytes}.encode(true);
  if (!message.is_string() && !is_binary) bytes += '\n';
  return bytes.empty() ? bytes : encode_chunk(bytes);
}

std::optional<std::string> HttpStream::encode_close() {
  if (std::exchange(has_sent_close_, true) || (!is_websocket_ && !is_duplex_)) return std::nullopt;
  constexpr const char* normal_closure = "\x03\xE8";  // 1000
  return is_websocket_ ? WebSocketMessage{MessageKind::close, normal_closure}.encode(true) : encode_chunk("");
}

bool HttpStream::is_accepted(const HttpMessage& head) const {
  return is_websocket_ ? head.status == 101 : head.status / 100 == 2;
}

void HttpStream::feed(std::string_view bytes) {
  if (has_ended_) return;
  if (reply_ && is_websocket_) return read_frames(bytes);
  read_response(reader_.feed(bytes));
}

void HttpStream::feed_end() {
  if (has_ended_) return;
  if (!reply_ || !is_websocket_) {
    auto whole = reader_.feed_end();
    was_ended_by_closing_ = whole.has_value();
    if (whole || !reply_) read_response(std::move(whole));
  }
  if (!reply_) reply_ = Reply::failed(Failure::reset);
  if (!has_ended_) end(response_.status != 0 ? closed_message("cut") : Json());
}

void HttpStream::read_response(std::optional<HttpMessage> whole) {
  const HttpMessage* head = whole ? &*whole : reader_.so_far();
  if (!reply_ && head != nullptr && is_accepted(*head)) {
    reply_ = call_.head_of(*head);
    response_ = {.status = head->status, .headers = head->headers};
    if (is_websocket_) return read_frames(reader_.extra_bytes());
  }
  if (reply_) {
    const std::string more = whole ? std::move(whole->body) : reader_.take_body();
    response_.body += more;
    add_bytes(more.size());
    if (has_ended_ || (!whole && reader_.error().empty())) return;
    Json last = closed_message(whole ? "end" : "malformed");
    for (size_t at = 0; whole && at < whole->trailers; ++at) {
      const auto& [name, value] = whole->headers[whole->headers.size() - whole->trailers + at];
      last["trailers"][name] = bytes_to_json(value);
    }
    return end(std::move(last));
  }
  if (whole) {
    reply_ = call_.reply_to(*whole);
  } else if (!reader_.error().empty()) {
    const std::string why = "bad HTTP reply: " + reader_.error();
    reply_ =
        head != nullptr ? call_.unfinished(Failure::malformed, *head, why) : Reply::failed(Failure::malformed, why);
  }
  has_ended_ = reply_.has_value();
}

void HttpStream::read_frames(std::string_view bytes) {
  for (auto message = frames_.feed(bytes); message && !has_ended_; message = frames_.feed({})) {
    // A browser drops the connection for either of these.
    if (message->was_masked || (message->kind == MessageKind::text && !is_utf8(message->payload)))
      return end(closed_message("malformed"));
    if (message->kind == MessageKind::ping)
      answer_ += WebSocketMessage{MessageKind::pong, message->payload}.encode(true);
    if (message->kind == MessageKind::close) {
      answer_ += encode_close().value_or("");
      return end(message->to_json());
    }
    if (message->is_heartbeat()) continue;
    messages_.push_back(message->to_json());
    constexpr size_t least_bytes_of_message = 64;  // in memory
    add_bytes(message->payload.size() + least_bytes_of_message);
  }
  if (!frames_.error().empty() && !has_ended_) end(closed_message("malformed"));
}

void HttpStream::add_bytes(size_t count) {
  progress_ += count;
  held_bytes_ += count;
  if (held_bytes_ > max_reply_bytes) end(closed_message("past the limit"));
}

void HttpStream::end(Json last_message) {
  has_ended_ = true;
  ++progress_;
  cut_body();
  response_.body.clear();
  if (coding_end_ != Decoded::End::whole && !was_ended_by_closing_ && member_or_null(last_message, "closed") == "end")
    last_message["closed"] = "malformed";
  if (coding_end_ == Decoded::End::broken && !last_message.is_null()) last_message["closed"] = "malformed";
  if (!unfinished_.is_null()) messages_.push_back(std::exchange(unfinished_, nullptr));
  if (!last_message.is_null()) messages_.push_back(std::move(last_message));
}

Reply HttpStream::time_out() const {
  const HttpMessage* so_far = reader_.so_far();
  return so_far != nullptr ? call_.unfinished(Failure::timeout, *so_far) : Reply::failed(Failure::timeout);
}

void HttpStream::cut_body() {
  if (is_websocket_) return look_at_unfinished_frames();
  if (response_.body.empty()) return;
  Decoded decoded = response_.decoded_body();
  coding_end_ = decoded.end;
  std::string text = std::move(decoded.bytes.erase(0, cut_off_));
  const size_t mark = is_at_start_ && text.starts_with(byte_order_mark) ? byte_order_mark.size() : 0;
  if (mark > 0) messages_.push_back(object_of("byte_order_mark", true));
  text.erase(0, mark);
  const bool has_events = MediaType::parse(response_.header_text("content-type")).format() == Format::events;
  unfinished_ = nullptr;
  // Half a comment is not shown, but its other half is still to come.
  size_t used = has_events ? text.find_last_of("\r\n") + 1 : text.size();
  for (Json& message : has_events ? parse_events(text) : parse_stream_lines(text)) {
    if (const Json* rest = member(message, "unfinished")) {
      used = text.size() - json_to_bytes(*rest).size();
      unfinished_ = std::move(message);
    } else {
      messages_.push_back(std::move(message));
    }
  }
  used += mark;
  is_at_start_ = is_at_start_ && used == 0;
  if (response_.header("content-encoding") != nullptr) {
    cut_off_ += used;
  } else {
    response_.body.erase(0, used);
  }
}

void HttpStream::look_at_unfinished_frames() {
  const std::string rest = frames_.error().empty() ? frames_.unfinished() : "";
  unfinished_ = rest.empty() ? Json() : object_of("unfinished", bytes_to_json(rest));
}

Json HttpStream::take_messages(bool was_server_stopped) {
  if (!has_ended_) cut_body();
  if (!has_ended_ && coding_end_ == Decoded::End::broken) end(closed_message("malformed"));
  if (was_server_stopped && was_ended_by_closing_ && !messages_.empty()) messages_.back() = closed_message("cut");
  held_bytes_ = response_.body.size();
  return std::exchange(messages_, Json::array());
}

}  // namespace ordeal
