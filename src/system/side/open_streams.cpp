#include "side/open_streams.hpp"

namespace ordeal {
namespace {

// A message mostly follows the reply that caused it within a moment. For one that only one side has sent by then, the
// probe's `settle` waits longer.
constexpr Duration quiet_on_stream = std::chrono::milliseconds(20);
constexpr int most_quiet_waits = 10;

}  // namespace

OpenStreams::Open::Open(const Json& send, Service& served_by, Stream connected)
    : service(served_by),
      stops_before(served_by.times_stopped()),
      protocol(send, served_by.client().state),
      socket(std::move(connected)) {}

Stream::Status OpenStreams::Open::write(std::string_view bytes, Deadline deadline) {
  unwritten += bytes;
  if (std::exchange(is_writing, true)) return Stream::Status::ok;
  Stream::Status status = Stream::Status::ok;
  while (status == Stream::Status::ok && !unwritten.empty())
    status = socket.write(std::exchange(unwritten, {}), deadline);
  is_writing = false;
  return status;
}

Json OpenStreams::Open::take_messages() { return protocol.take_messages(service.times_stopped() > stops_before); }

Reply OpenStreams::perform(Service& service, const std::string& name, const Json& send, const Scope& scope) {
  Named& stream = streams_[name];
  const Json* message = member(send, "message");
  const bool opens = !send.is_object() || send.contains("path");
  if (opens) {
    service.prepare_requests(scope);
    const auto failure = service.why_unreachable();
    Reply reply = failure ? Reply::failed(*failure) : open(service, stream, send);
    if (!failure && reply.outcome.is_failure()) service.explain_failure(reply);
    return reply;
  }

  Open* open = stream.open.get();
  if (open == nullptr || open->protocol.has_ended()) return Reply::of_error("closed", "the stream is not open");
  const bool closes = send.contains("close");
  // A `message` whose argument is absent has been left out.
  const auto bytes =
      closes ? open->protocol.encode_close() : open->protocol.encode_message(message != nullptr ? *message : Json(""));
  if (!bytes && !closes) return Reply::of_error("closed", "nothing can be sent on this stream");
  if (!bytes) {
    hang_up(stream);
  } else if (open->write(*bytes, deadline_in(service.program().timeout)) == Stream::Status::timeout) {
    hang_up(stream);
    return Reply::failed(Failure::timeout);
  }
  return {object_of("value", closes ? "closed" : "sent")};
}

Reply OpenStreams::open(Service& service, Named& stream, const Json& send) {
  hang_up(stream);
  const Deadline moment = timeline_.now() + service.program().timeout;
  auto socket = connect_to(service.client().endpoint(), timeline_.to_real(moment));
  if (!socket) return Reply::failed(Failure::down);
  auto open = std::make_unique<Open>(send, service, std::move(*socket));
  open->socket.write(open->protocol.opening(), timeline_.to_real(moment));
  open->reader.emplace([own = open.get()] { keep_reading(*own); });

  const auto has_reply = [&] { return open->protocol.reply().has_value(); };
  timeline_.wait(moment, [&](Deadline until) { return open->has_news.wait_until(until, has_reply); });
  if (open->reader->is_done()) open->reader->join();
  if (!has_reply()) return open->protocol.time_out();
  stream.open = std::move(open);
  return *stream.open->protocol.reply();
}

void OpenStreams::keep_reading(Open& open) {
  while (!open.protocol.has_ended()) {
    const Stream::Read read = open.socket.read(no_deadline);
    read.status == Stream::Status::ok ? open.protocol.feed(read.bytes) : open.protocol.feed_end();
    open.has_news.notify();
    if (const std::string answer = open.protocol.take_answer(); !answer.empty()) open.write(answer, no_deadline);
  }
  open.socket.close();
}

void OpenStreams::hang_up(Named& stream) {
  if (!stream.open) return;
  for (Json& message : stream.open->take_messages()) stream.unreported.push_back(std::move(message));
  if (const Json& rest = stream.open->protocol.unfinished(); !rest.is_null()) stream.unreported.push_back(rest);
  stream.open.reset();
}

void OpenStreams::wait_for_quiet(const Open& open) {
  std::optional<size_t> seen;
  for (int waits = 0; waits < most_quiet_waits && !open.protocol.has_ended() && seen != open.protocol.progress();
       ++waits) {
    seen = open.protocol.progress();
    timeline_.pass(quiet_on_stream);
  }
}

Json OpenStreams::messages(const std::string& name, bool again) {
  Named& stream = streams_[name];
  if (!again) stream.reported.clear();
  if (stream.open) {
    wait_for_quiet(*stream.open);
    if (stream.open->reader->is_done()) stream.open->reader->join();
    for (Json& message : stream.open->take_messages()) stream.unreported.push_back(std::move(message));
  }
  for (Json& message : std::exchange(stream.unreported, Json::array())) stream.reported.push_back(std::move(message));
  Json messages = stream.reported;
  if (stream.open && !stream.open->protocol.unfinished().is_null())
    messages.push_back(stream.open->protocol.unfinished());
  return messages;
}

}  // namespace ordeal
