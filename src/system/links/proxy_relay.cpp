// A RESP or TCP link: both directions flow at once. For TCP, whatever one read brings counts as a call or a reply.

#include <deque>

#include "core/bytes.hpp"
#include "drivers/exec.hpp"
#include "drivers/resp_message.hpp"
#include "links/proxy.hpp"

namespace ordeal {

class Proxy::Relay {
 public:
  Relay(Proxy& proxy, Connection& connection, Stream upstream)
      : proxy_(proxy),
        connection_(connection),
        upstream_(std::move(upstream)),
        is_resp_(proxy.link_.protocol == Link::Protocol::resp) {}

  void run() {
    Task replies([&] {
      const bool ended_cleanly = pump([&] { return upstream_.read(no_deadline); },
                                      [&](std::string reply) { return pass_reply(std::move(reply)); });
      ended_cleanly ? connection_.caller.finish_writing() : connection_.caller.close();
    });
    const bool caller_finished =
        pump([&] { return listen_to(connection_); }, [&](const std::string& call) { return pass_call(call); });
    // A caller that has only closed its sending half still gets its replies.
    if (!caller_finished || connection_.hanging || !connection_.caller.is_open()) return;
    upstream_.finish_writing();
    const Deadline deadline = deadline_in(std::chrono::seconds(5));
    for (Backoff backoff; !replies.is_done() && Clock::now() < deadline;) backoff.wait();
  }

 private:
  // False if `pass` refused a message.
  bool pump(const std::function<Stream::Read()>& read, const std::function<bool(std::string)>& pass) const {
    RespReader reader;
    for (Stream::Read next = read(); next.status == Stream::Status::ok; next = read()) {
      const std::string bytes(next.bytes);
      // What is not RESP after all, such as an inline command, passes as it comes.
      bool as_it_comes = !is_resp_ || !reader.error().empty();
      if (!as_it_comes) {
        for (auto frame = reader.feed(bytes); frame; frame = reader.feed({})) {
          if (!pass(std::string(*frame))) return false;
        }
        if (!reader.error().empty() && !pass(std::string(reader.unread()))) return false;
      }
      if (as_it_comes && !pass(bytes)) return false;
    }
    return true;
  }

  bool pass_call(const std::string& bytes) {
    Json words = is_resp_ && bytes.starts_with('*') && RespReader().feed(bytes)
                     ? member_or_null(resp_to_outcome(bytes), "value")
                     : bytes_to_json(bytes);
    std::string call;
    for (const std::string& word : to_words(words)) call.append(call.empty() ? "" : " ").append(word);
    const LinkTrouble fate = proxy_.receive(connection_, call, is_resp_ ? to_lower(call.substr(0, call.find(' '))) : "",
                                            [&] { return words; });
    if (fate.request == LinkTrouble::Request::swallow) connection_.hanging = swallowing_calls_ = true;
    if (swallowing_calls_) return true;
    if (fate.request != LinkTrouble::Request::deliver) return false;
    if (!is_resp_) fates_.clear();
    fates_.push_back(fate);
    connection_.forwarded = true;
    return upstream_.write(bytes, no_deadline) == Stream::Status::ok;
  }

  bool pass_reply(std::string bytes) {
    LinkTrouble fate;
    if (!fates_.empty()) {
      fate = fates_.front();
      fates_.pop_front();
      connection_.forwarded = !fates_.empty();
    } else if (proxy_.trouble_ && !proxy_.trouble_->aim.is_narrowed() &&
               proxy_.trouble_->what.request == LinkTrouble::Request::swallow) {
      fate.answer = LinkTrouble::Answer::swallow;  // a greeting or a push meets the black hole too
    }
    if (fate.answer == LinkTrouble::Answer::swallow) connection_.hanging = swallowing_replies_ = true;
    if (swallowing_replies_) return true;
    if (fate.delay > Duration::zero()) proxy_.timeline_.sleep_for(fate.delay);
    if (fate.answer == LinkTrouble::Answer::corrupt)
      is_resp_ ? corrupt_resp(bytes) : corrupt_bytes(std::span(bytes).last((bytes.size() + 1) / 2));
    if (fate.answer == LinkTrouble::Answer::truncate) bytes.resize(bytes.size() / 2);
    if (connection_.caller.write(bytes, no_deadline) != Stream::Status::ok) return false;
    if (fate.answer == LinkTrouble::Answer::truncate) upstream_.close();
    return true;
  }

  // The last value's content changes, and no length does.
  static void corrupt_resp(std::string& frame) {
    if (frame.size() < 4) return;
    const size_t end = frame.size() - 2;
    const size_t line = frame.rfind("\r\n", end - 1);
    const size_t begin = line == std::string::npos ? 0 : line + 2;
    if (begin == end || std::string_view("$*%~_").find(frame[begin]) != std::string_view::npos) return;
    char& last = frame[end - 1];
    last = std::isdigit(static_cast<unsigned char>(last)) != 0 ? static_cast<char>(last ^ 1) : last == '#' ? '?' : '#';
  }

  Proxy& proxy_;
  Connection& connection_;
  Stream upstream_;
  bool is_resp_;
  std::deque<LinkTrouble> fates_;  // of the calls that await a reply
  bool swallowing_calls_ = false;
  bool swallowing_replies_ = false;
};

void Proxy::serve_relay(Connection& connection) {
  auto upstream = connect_to(target_, deadline_in(std::chrono::seconds(30)));
  if (upstream) {
    Relay(*this, connection, std::move(*upstream)).run();
  } else if (recording_) {
    calls_.push_back(link_.name + "\ndown");
  }
}

}  // namespace ordeal
