#include "links/http_upstream.hpp"

#include "documents/media_type.hpp"

namespace ordeal {
namespace {

// After this long, a response of no stated length is taken for a stream.
Duration patience_with(const HttpMessage& head) {
  const bool has_events = MediaType::parse(head.header_text("content-type")).format() == Format::events;
  return std::chrono::milliseconds(has_events ? 100 : 1000);
}

}  // namespace

bool HttpUpstream::send(std::string_view request, bool is_head) {
  const Deadline deadline = deadline_in(longest_link_wait);
  kind_ = is_head ? HttpReader::Kind::response_to_head : HttpReader::Kind::response;
  if (!stream_ || stream_->is_readable()) stream_ = context_.connect_to_dependency(deadline);
  connection_.awaits_dependency = stream_.has_value();
  return stream_ && stream_->write(request, deadline) == Stream::Status::ok;
}

// The dependency is told when the caller leaves, or it would go on serving a subscriber who is not there.
void HttpUpstream::watch_caller(std::string& from_caller) {
  while (from_caller.size() <= max_reply_bytes) {
    const Stream::Read read = connection_.caller.read(no_deadline);
    if (read.status != Stream::Status::ok) return stream_->finish_writing();
    from_caller += read.bytes;
  }
}

HttpUpstream::Response HttpUpstream::pass_on(LinkTrouble trouble, std::string& from_caller) {
  reader_.emplace().begin(kind_, HttpReader::Body::taken_as_it_comes);
  std::optional<Task> watcher;
  Deadline deadline = deadline_in(longest_link_wait);
  while (true) {
    const Stream::Read read = stream_->read(deadline);
    const HttpMessage* head = reader_->so_far();
    if (read.status == Stream::Status::timeout && head != nullptr && head->is_open_ended()) {
      // It owes nothing now, and would otherwise keep the side's clock from skipping for good.
      connection_.awaits_dependency = false;
      watcher.emplace([&] { watch_caller(from_caller); });
      deadline = no_deadline;
      continue;
    }
    if (read.status != Stream::Status::ok) return {reader_->feed_end()};

    const bool had_head = head != nullptr;
    if (had_head && !connection_.origin.is_direct && context_.is_black_hole()) {
      watcher.reset();
      connection_.awaits_dependency = false;
      connection_.hang();
      return {};
    }
    std::string bytes(read.bytes);
    Response response{reader_->feed(bytes)};
    if (response.message) connection_.awaits_dependency = false;
    // What follows a 101 is for the relay.
    if (response.message && response.message->status == 101) bytes.resize(bytes.size() - reader_->extra_bytes().size());
    context_.keep_back(connection_, std::exchange(trouble, {}));
    if (connection_.caller.write(bytes, deadline_in(longest_link_wait)) != Stream::Status::ok) return {};
    if (response.message || !reader_->error().empty()) return response;
    if (head = reader_->so_far(); head == nullptr) continue;
    if (!had_head && head->is_open_ended()) deadline = deadline_in(patience_with(*head));
    reader_->take_body();
  }
}

HttpUpstream::Response HttpUpstream::gather() {
  reader_.emplace().begin(kind_);
  Response response;
  bool is_open_ended = false;
  for (Deadline deadline = deadline_in(longest_link_wait); !response.message && reader_->error().empty();) {
    const Stream::Read read = stream_->read(deadline);
    response.wire += read.bytes;
    response.message = read.status == Stream::Status::closed ? reader_->feed_end() : reader_->feed(read.bytes);
    const HttpMessage* head = response.message ? nullptr : reader_->so_far();
    if (head != nullptr && head->is_open_ended() && !std::exchange(is_open_ended, true))
      deadline = deadline_in(patience_with(*head));
    if (read.status == Stream::Status::closed) break;
    if (response.message || Clock::now() < deadline) continue;
    if (is_open_ended) response.message.emplace(*head).keep_alive = false;
    break;
  }
  connection_.awaits_dependency = false;
  if (!response.message || !response.message->keep_alive || response.message->status == 101) stream_.reset();
  return response;
}

bool HttpUpstream::hang_up() {
  stream_.reset();
  return reader_->so_far() != nullptr || !reader_->received().empty();
}

std::pair<Stream, std::string> HttpUpstream::take_connection() {
  return {*std::exchange(stream_, std::nullopt), std::string(reader_->extra_bytes())};
}

}  // namespace ordeal
