#include "links/relay.hpp"

#include <deque>

namespace ordeal {
namespace {

// One connection, joined to one of the dependency's.
class Relay {
 public:
  Relay(const RelayedProtocol& protocol, LinkConnection& connection, LinkContext& context, Stream upstream)
      : protocol_(protocol), connection_(connection), context_(context), upstream_(std::move(upstream)) {}

  void run() {
    Task replies([&] { pass_replies(); });
    // A caller that has only closed its sending half still gets its replies.
    if (pass_calls() && !connection_.has_lost_bytes && connection_.caller.is_open()) {
      upstream_.finish_writing();
      const Deadline deadline = deadline_in(std::chrono::seconds(5));
      for (Backoff backoff; !replies.is_done() && Clock::now() < deadline;) backoff.wait();
    }
    if (replies.is_done()) replies.join();
  }

 private:
  // True if it was the caller that ended them.
  bool pass_calls() {
    const auto split = protocol_.make_splitter();
    for (auto read = connection_.listen(); read.status == Stream::Status::ok; read = connection_.listen()) {
      for (const std::string& call : split(read.bytes)) {
        if (!pass_call(call)) return false;
      }
    }
    return true;
  }

  void pass_replies() {
    const auto split = protocol_.make_splitter();
    try {
      for (auto read = upstream_.read(no_deadline); read.status == Stream::Status::ok;
           read = upstream_.read(no_deadline)) {
        for (std::string& reply : split(read.bytes)) {
          if (!pass_reply(std::move(reply))) return connection_.caller.close();
        }
      }
    } catch (const std::exception&) {
      connection_.caller.close();  // which ends the other direction, so that `run` gets to throw this
      throw;
    }
    connection_.caller.finish_writing();
  }

  bool pass_call(const std::string& bytes) {
    const LinkTrouble trouble = context_.receive(connection_, protocol_.read_call(bytes));
    if (trouble.request == LinkTrouble::Request::swallow) connection_.has_lost_bytes = swallows_calls_ = true;
    if (swallows_calls_) return true;
    if (trouble.request != LinkTrouble::Request::deliver) return false;
    if (protocol_.is_byte_stream()) awaited_.clear();
    awaited_.push_back(trouble);
    connection_.awaits_dependency = true;
    return upstream_.write(bytes, no_deadline) == Stream::Status::ok;
  }

  bool pass_reply(std::string bytes) {
    LinkTrouble trouble;
    if (!awaited_.empty()) {
      trouble = awaited_.front();
      awaited_.pop_front();
      connection_.awaits_dependency = !awaited_.empty();
    } else if (context_.is_black_hole()) {
      trouble.answer = LinkTrouble::Answer::swallow;  // a greeting or a push, which answers no call
    }
    if (trouble.answer == LinkTrouble::Answer::swallow) connection_.has_lost_bytes = swallows_replies_ = true;
    if (swallows_replies_) return true;
    if (trouble.delay > Duration::zero()) context_.timeline().sleep_for(trouble.delay);
    if (trouble.answer == LinkTrouble::Answer::corrupt) protocol_.corrupt(bytes);
    if (trouble.answer == LinkTrouble::Answer::truncate) bytes.resize(bytes.size() / 2);
    if (connection_.caller.write(bytes, no_deadline) != Stream::Status::ok) return false;
    if (trouble.answer == LinkTrouble::Answer::truncate) upstream_.close();
    return true;
  }

  const RelayedProtocol& protocol_;
  LinkConnection& connection_;
  LinkContext& context_;
  Stream upstream_;
  std::deque<LinkTrouble> awaited_;  // what is to happen to each reply that is owed
  // Once a direction has lost bytes, nothing after them would make sense.
  bool swallows_calls_ = false;
  bool swallows_replies_ = false;
};

}  // namespace

void RelayedProtocol::serve(LinkConnection& connection, LinkContext& context) {
  if (auto upstream = context.connect_to_dependency(deadline_in(std::chrono::seconds(30))))
    Relay(*this, connection, context, std::move(*upstream)).run();
}

}  // namespace ordeal
