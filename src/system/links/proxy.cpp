#include "links/proxy.hpp"

#include <fnmatch.h>
#include <re2/re2.h>

#include "core/bytes.hpp"
#include "core/json_text.hpp"

namespace ordeal {
namespace {

using namespace std::chrono_literals;

constexpr size_t most_link_connections = 1000;
constexpr size_t most_recorded_calls = 10'000;

}  // namespace

bool route_matches(std::string_view pattern, const std::string& call, Link::Protocol protocol) {
  static const RE2 parameter(R"(\{\w*\})");
  std::string glob(pattern);
  if (protocol == Link::Protocol::tcp) return fnmatch(("*" + glob + "*").c_str(), call.c_str(), 0) == 0;
  if (protocol == Link::Protocol::resp) {
    return fnmatch(glob.c_str(), call.c_str(), FNM_CASEFOLD) == 0 ||
           fnmatch((glob + " *").c_str(), call.c_str(), FNM_CASEFOLD) == 0;
  }
  if (glob.find('{') != std::string::npos) RE2::GlobalReplace(&glob, parameter, "+([!/])");
  if (glob.starts_with('/')) glob.insert(0, "+([! ]) ");
  if (glob != "*" && glob.find(' ') == std::string::npos) glob += " *";
  return fnmatch(glob.c_str(), call.c_str(), FNM_EXTMATCH) == 0;
}

void corrupt_bytes(std::span<char> body) {
  if (body.empty()) return;
  for (const size_t at : std::set<size_t>{0, body.size() / 2}) body[at] = body[at] == '#' ? '?' : '#';
}

Proxy::Entrance::Entrance(Proxy& proxy, int port, bool direct)
    : listener(port), task([this, &proxy, direct] {
        while (true) proxy.admit(listener.accept(), direct);
      }) {}

Proxy::Proxy(const Link& link, Timeline& timeline) : link_(link), timeline_(timeline) {
  entrance_.emplace(*this, port_.number(), false);
  if (link.has_direct && !link.program && !link.to)
    direct_entrance_.emplace(*this, direct_port_.emplace(Port::For::ordeal).number(), true);
}

void Proxy::admit(Stream caller, bool direct) {
  std::erase_if(connections_, [](const Connection& connection) { return connection.task->is_done(); });
  if (connections_.size() >= most_link_connections) return;
  Connection& connection = connections_.emplace_back(std::move(caller));
  connection.direct = direct;
  connection.task.emplace([this, &connection] {
    link_.protocol == Link::Protocol::http ? serve_http(connection) : serve_relay(connection);
    connection.caller.close();
  });
}

void Proxy::start_trouble(const void* owner, const LinkTrouble& trouble, const Aim& aim, std::shared_ptr<bool> felt) {
  if (trouble_) end_trouble(trouble_->owner);
  trouble_ = {owner, trouble, aim, std::move(felt)};
  timeline_.expect_waits(true);
  if (trouble.request != LinkTrouble::Request::refuse || aim.is_narrowed()) return;
  entrance_.reset();
  drop_connections();
}

void Proxy::end_trouble(const void* owner) {
  if (!trouble_ || trouble_->owner != owner) return;
  trouble_.reset();
  timeline_.expect_waits(false);
  if (!entrance_) entrance_.emplace(*this, port_.number(), false);
  // A connection that has lost bytes can never be used again. A caller still waiting on it gets a reset,
  // and a moment to react, so that its retry is not left to race the next event.
  for (Connection& connection : connections_) {
    if (!connection.hanging || connection.task->is_done()) continue;
    if (!connection.caller.is_readable()) extra_settle_ = 30ms;
    connection.caller.close();
  }
}

bool Proxy::drop_connections() {
  const bool any =
      std::ranges::any_of(connections_, [](const Connection& one) { return !one.direct && !one.task->is_done(); });
  std::erase_if(connections_, [](const Connection& connection) { return !connection.direct; });
  return any;
}

bool Proxy::awaits_dependency() const {
  return std::ranges::any_of(connections_, [](const Connection& one) { return one.forwarded && !one.task->is_done(); });
}

LinkTrouble Proxy::receive(Connection& connection, const std::string& call, const std::string& kind,
                           const std::function<Json()>& describe) {
  LinkTrouble fate;
  if (connection.direct) return fate;
  ever_called_ = true;
  last_activity_ = timeline_.now();
  const bool aimed_here =
      trouble_ && (trouble_->aim.match.empty() || route_matches(trouble_->aim.match, call, link_.protocol));
  if (aimed_here && trouble_->aim.take_turn()) {
    fate = trouble_->what;
    *trouble_->felt = true;
  }
  if (!recording_ || calls_.size() == most_recorded_calls) return fate;
  if (std::ranges::any_of(link_.except,
                          [&](const std::string& route) { return route_matches(route, call, link_.protocol); }))
    return fate;
  calls_.push_back(link_.name + '\n' + kind);
  const bool delivered = fate.request == LinkTrouble::Request::deliver;
  if (link_.record == Link::Record::attempts || (link_.record == Link::Record::delivered && delivered)) {
    Json record = recorded_bytes_ < max_reply_bytes ? describe() : Json("<past the limit>");
    recorded_bytes_ += to_text(record).size();
    // How a stream of bytes was cut into reads means nothing.
    if (link_.protocol == Link::Protocol::tcp && !recorded_.empty()) {
      recorded_.back() = bytes_to_json(json_to_bytes(recorded_.back()) + json_to_bytes(record));
    } else {
      recorded_.push_back(std::move(record));
    }
  }
  return fate;
}

Stream::Read Proxy::listen_to(Connection& connection) {
  connection.listening = true;
  const Stream::Read read = connection.caller.read(no_deadline);
  connection.listening = false;
  return read;
}

void Proxy::hang(Connection& connection) {
  connection.hanging = true;
  while (listen_to(connection).status == Stream::Status::ok) {
  }
}

// A reset could overtake the reply, so the caller gets to close first.
void Proxy::close_gently(Connection& connection) {
  connection.listening = false;
  connection.caller.finish_writing();
  for (const Deadline deadline = deadline_in(5s);
       Clock::now() < deadline && connection.caller.read(deadline).status == Stream::Status::ok;) {
  }
}

// A call that was sent before the side replied belongs to this event, even if the loop has not got to it yet.
void Proxy::catch_up() {
  constexpr int most_turns = 200;
  const auto has_news = [](const Connection& one) {
    return one.listening && !one.task->is_done() && one.caller.is_readable();
  };
  for (int turn = 0; turn < most_turns; ++turn) {
    if (!(entrance_ && entrance_->listener.has_caller()) && std::ranges::none_of(connections_, has_news)) return;
    yield_turn();
  }
}

void Proxy::start_recording() {
  if (recording_) return;
  catch_up();
  recording_ = true;
}

void Proxy::collect(Observation& observation) {
  if (entrance_ && entrance_->task.is_done()) entrance_->task.join();
  const Duration quiet = std::max(recording_ ? link_.settle : 0s, std::exchange(extra_settle_, 0s));
  last_activity_ = timeline_.now();
  // A side that never stops calling must not hold the story up for ever.
  for (const Deadline limit = last_activity_ + 10 * quiet;
       quiet > 0s && timeline_.now() < std::min(limit, last_activity_ + quiet);) {
    timeline_.pass(last_activity_ + quiet - timeline_.now());
  }
  catch_up();
  if (!entrance_ && recording_ && (ever_called_ || !observation.succeeded)) {
    // A refused connection leaves no trace here, so this is an inference.
    *trouble_->felt = *trouble_->felt || ever_called_;
    calls_.push_back(link_.name + "\nrefused");
  }
  recording_ = false;
  recorded_bytes_ = 0;
  std::ranges::move(std::exchange(calls_, {}), std::back_inserter(observation.calls));
  std::ranges::move(std::exchange(raw_bodies_, {}), std::back_inserter(observation.raw));
  if (link_.record != Link::Record::nothing)
    observation.value["effects"][link_.name] = std::exchange(recorded_, Json::array());
}

}  // namespace ordeal
