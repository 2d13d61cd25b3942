#include "side/client.hpp"

namespace ordeal {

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
  // An HTTP connection carries nothing from one request to the next.
  if (driver_->name != "http") disconnect();
}

Client::Connection* Client::open(const std::string& name, Deadline deadline) {
  const bool over_pipes = driver_->transport == Driver::Transport::pipes;
  auto found = connections_.find(over_pipes ? "" : name);
  if (over_pipes) return found != connections_.end() ? &found->second : nullptr;
  // A server may close an idle connection. That is no outcome, so it is noticed before anything is sent.
  if (found != connections_.end() && found->second.in.has_been_closed()) {
    connections_.erase(found);
    found = connections_.end();
  }
  if (found != connections_.end()) return &found->second;
  auto stream = connect_to(endpoint_, deadline);
  if (!stream) return nullptr;
  return &connections_.emplace(name, Connection{std::move(*stream), std::nullopt, driver_->make_codec(state)})
              .first->second;
}

std::optional<Reply> Client::decode(Connection& connection, std::string_view bytes, Deadline moment) {
  std::optional<Reply> reply = connection.codec->decode(bytes);
  if (const std::string answer = connection.codec->take_answer(); !answer.empty())
    connection.write(answer, timeline_.to_real(moment));
  return reply;
}

void Client::read_notifications() {
  const auto found = connections_.find("");
  if (driver_->transport != Driver::Transport::pipes || found == connections_.end()) return;
  // A pipe holds no more than one read takes.
  const Stream::Read read = found->second.in.read_now();
  if (read.status == Stream::Status::ok) decode(found->second, read.bytes, timeline_.now());
}

Reply Client::read_reply(Connection& connection, Deadline moment) {
  std::optional<Reply> reply = decode(connection, {}, moment);
  while (!reply) {
    Stream::Read read;
    timeline_.wait(moment, [&](Deadline until) {
      read = connection.in.read(until);
      return read.status != Stream::Status::timeout;
    });
    if (read.status == Stream::Status::closed)
      return connection.codec->decode_end().value_or(Reply::failed(Failure::reset));
    if (read.status == Stream::Status::ok) reply = decode(connection, read.bytes, moment);
    if (!reply && timeline_.now() >= moment && !connection.in.is_readable()) return Reply::failed(Failure::timeout);
  }
  return std::move(*reply);
}

std::vector<Reply> Client::exchange(std::span<const Json> sends, const std::string& name, Duration timeout) {
  const Deadline moment = timeline_.now() + timeout;
  const Deadline deadline = timeline_.to_real(moment);
  Connection* connection = open(name, deadline);
  if (connection == nullptr) return {Reply::failed(Failure::down)};
  std::string bytes;
  for (const Json& send : sends) bytes += connection->codec->encode(send);
  // Even if the write fails there may be a reply: a server can refuse a request before it has read it all.
  if (connection->write(bytes, deadline) != Stream::Status::closed) bytes_sent_ += bytes.size();

  std::vector<Reply> replies;
  replies.reserve(sends.size());
  bool failed = false;
  while (replies.size() < sends.size() && !failed)
    failed = replies.emplace_back(read_reply(*connection, moment)).outcome.is_failure();
  ever_answered_ = ever_answered_ || !failed;
  if (!connection->out && (failed || !connection->codec->keeps_connection())) connections_.erase(name);
  return replies;
}

}  // namespace ordeal
