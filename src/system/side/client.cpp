#include "side/client.hpp"

namespace ordeal {
namespace {

// A server closes at once when its client has, so this wait is hardly ever used up.
std::string read_to_end(Stream& stream) {
  constexpr size_t enough_bytes = 16;
  stream.finish_writing();
  const Deadline deadline = deadline_in(std::chrono::milliseconds(100));
  std::string bytes;
  for (Stream::Read read; read.status == Stream::Status::ok && bytes.size() < enough_bytes; bytes += read.bytes)
    read = stream.read(deadline);
  return bytes;
}

}  // namespace

Client::Client(const Driver& driver, Endpoint endpoint, Timeline& timeline)
    : driver_(&driver), endpoint_(std::move(endpoint)), timeline_(timeline) {
  state.host = endpoint_.text();
}

void Client::attach_pipes(Stream to_service, Stream from_service) {
  connections_.clear();
  connections_.emplace("", Connection{std::move(from_service), std::move(to_service), driver_->make_codec(state)});
  bytes_sent_ = 0;
}

bool Client::was_never_heard() const {
  const auto found = connections_.find("");
  return !ever_answered_ && found != connections_.end() && found->second.out &&
         found->second.out->unread_bytes() >= bytes_sent_;
}

bool Client::connect(const std::string& connection, Deadline deadline) { return open(connection, deadline) != nullptr; }

void Client::disconnect() {
  if (driver_->transport == Driver::Transport::socket) connections_.clear();
}

void Client::forget_story() {
  state.cookies.clear();
  state.notifications.clear();
  state.may_get_pushes = false;
  // An HTTP connection carries nothing from one request to the next.
  if (driver_->name != "http") disconnect();
}

Client::Connection* Client::open(const std::string& name, Deadline deadline) {
  const bool over_pipes = driver_->transport == Driver::Transport::pipes;
  auto found = connections_.find(over_pipes ? "" : name);
  if (over_pipes) return found != connections_.end() ? &found->second : nullptr;
  // A server may close an idle connection. That is no outcome, so it is noticed before anything is sent.
  const auto is_over = [](const Connection& kept) {
    return kept.codec->speaks_unasked() ? kept.in.has_been_closed() : kept.in.is_readable();
  };
  if (found != connections_.end() && is_over(found->second)) {
    connections_.erase(found);
    found = connections_.end();
  }
  if (found != connections_.end()) return &found->second;
  auto stream = connect_to(endpoint_, deadline);
  if (!stream) return nullptr;
  return &connections_.emplace(name, Connection{std::move(*stream), std::nullopt, driver_->make_codec(state)})
              .first->second;
}

void Client::write_answer(Connection& connection, Deadline moment) {
  if (const std::string answer = connection.codec->take_answer(); !answer.empty())
    connection.write(answer, timeline_.to_real(moment));
}

std::optional<Reply> Client::decode(Connection& connection, std::string_view bytes, Deadline moment) {
  std::optional<Reply> reply = connection.codec->decode(bytes);
  write_answer(connection, moment);
  return reply;
}

void Client::read_notifications() {
  if (driver_->transport != Driver::Transport::pipes && !state.may_get_pushes) return;
  // Bounded, since a service may write as fast as this reads.
  constexpr int most_reads = 16;
  for (auto& [name, connection] : connections_) {
    for (int reads = 0; reads < most_reads; ++reads) {
      const Stream::Read read = connection.in.read_now();
      if (read.status != Stream::Status::ok) break;
      connection.codec->decode_unasked(read.bytes);
      write_answer(connection, timeline_.now());
    }
  }
}

Reply Client::read_reply(Connection& connection, Deadline moment) {
  const Deadline halfway = moment - (moment - timeline_.now()) / 2;
  // What has arrived in time is still read, but a flood of interim replies would never end.
  constexpr Duration longest_overtime = std::chrono::seconds(1);
  std::optional<Deadline> end_of_overtime;
  std::optional<Reply> reply = decode(connection, {}, moment);
  while (!reply) {
    Stream::Read read;
    timeline_.wait(moment, [&](Deadline until) {
      read = connection.in.read(until);
      return read.status != Stream::Status::timeout;
    });
    if (read.status == Stream::Status::closed)
      return connection.codec->decode_end().value_or(Reply::failed(Failure::reset));
    if (read.status == Stream::Status::ok) {
      if (timeline_.now() > halfway) connection.codec->pass_halfway();
      reply = decode(connection, read.bytes, moment);
    }
    if (reply || timeline_.now() < moment) continue;
    if (!end_of_overtime) end_of_overtime = deadline_in(longest_overtime);
    if (!connection.in.is_readable() || Clock::now() > *end_of_overtime) return connection.codec->time_out();
  }
  return std::move(*reply);
}

std::vector<Reply> Client::exchange_on(Connection& connection, std::span<const Json> sends, Deadline moment) {
  std::string bytes;
  for (const Json& send : sends) bytes += connection.codec->encode(send);
  // Even if the write fails there may be a reply: a server can refuse a request before it has read it all.
  if (connection.write(bytes, timeline_.to_real(moment)) != Stream::Status::closed) bytes_sent_ += bytes.size();
  std::vector<Reply> replies;
  replies.reserve(sends.size());
  while (replies.size() < sends.size() && (replies.empty() || !replies.back().outcome.is_failure()))
    replies.push_back(read_reply(connection, moment));
  return replies;
}

std::vector<Reply> Client::exchange(std::span<const Json> sends, const std::string& name, Duration timeout) {
  const Deadline moment = timeline_.now() + timeout;
  Connection* connection = open(name, timeline_.to_real(moment));
  if (connection == nullptr) return {Reply::failed(Failure::down)};
  std::vector<Reply> replies = exchange_on(*connection, sends, moment);

  // A server may close a kept connection just as a request sets out. That is no outcome either.
  const Codec::Repeat repeat = connection->codec->may_repeat();
  if (connection->has_answered && replies.front().outcome.is(Failure::reset) &&
      (repeat == Codec::Repeat::always ||
       (repeat == Codec::Repeat::if_unread && connection->in.was_closed_before_writing()))) {
    connections_.erase(name);
    connection = open(name, timeline_.to_real(moment));
    if (connection == nullptr) return replies;
    replies = exchange_on(*connection, sends, moment);
  }

  const bool failed = replies.back().outcome.is_failure();
  const bool is_drained = !failed && connection->codec->may_overrun();
  if (!failed) connection->codec->check_overrun(replies.back(), is_drained ? read_to_end(connection->in) : "");
  connection->has_answered = !failed;
  ever_answered_ = ever_answered_ || !failed;
  if (!connection->out && (failed || is_drained || !connection->codec->keeps_connection())) connections_.erase(name);
  return replies;
}

}  // namespace ordeal
