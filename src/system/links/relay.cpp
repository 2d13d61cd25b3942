#include "links/relay.hpp"

#include <deque>

namespace ordeal {
namespace {

// One connection, joined to one of the dependency's.
class Relay {
 public:
  Relay(const Framing& framing, LinkConnection& connection, LinkContext& context, Stream upstream)
      : framing_(framing), connection_(connection), context_(context), upstream_(std::move(upstream)) {}

  void run(const ReadAhead& ahead) {
    Task replies([&] { pass_replies(ahead.replies); });
    // A caller that has only closed its sending half still gets its replies.
    if (pass_calls(ahead.calls) && !connection_.has_lost_bytes && connection_.caller.is_open()) {
      upstream_.finish_writing();
      const Deadline deadline = deadline_in(std::chrono::seconds(5));
      for (Backoff backoff; !replies.is_done() && Clock::now() < deadline;) backoff.wait();
    }
    if (replies.is_done()) replies.join();
  }

 private:
  // True if it was the caller that ended them.
  bool pass_calls(std::string_view first) {
    const auto split = framing_.make_call_splitter();
    for (auto read = first.empty() ? connection_.listen() : Stream::Read{.bytes = first};
         read.status == Stream::Status::ok; read = connection_.listen()) {
      for (const std::string& call : split(read.bytes)) {
        if (!pass_call(call)) return false;
      }
    }
    return true;
  }

  void pass_replies(std::string_view first) {
    const auto split = framing_.make_reply_splitter();
    try {
      for (auto read = first.empty() ? upstream_.read(no_deadline) : Stream::Read{.bytes = first};
           read.status == Stream::Status::ok; read = upstream_.read(no_deadline)) {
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
    const std::optional<LinkCall> call = framing_.read_call(bytes);
    if (!call) return swallows_calls_ || upstream_.write(bytes, no_deadline) == Stream::Status::ok;
    const LinkTrouble trouble = context_.receive(connection_, *call);
    if (trouble.request == LinkTrouble::Request::swallow) connection_.has_lost_bytes = swallows_calls_ = true;
    if (swallows_calls_) return true;
    if (trouble.request != LinkTrouble::Request::deliver) return false;
    if (!framing_.answers_every_call()) awaited_.clear();
    awaited_.emplace_back(call->kind, trouble);
    connection_.awaits_dependency = true;
    return upstream_.write(bytes, no_deadline) == Stream::Status::ok;
  }

  bool pass_reply(std::string bytes) {
    LinkTrouble trouble;
    if (!awaited_.empty() && framing_.is_reply(bytes, awaited_.front().first)) {
      trouble = awaited_.front().second;
      awaited_.pop_front();
      connection_.awaits_dependency = !awaited_.empty();
    } else if (context_.is_black_hole()) {
      trouble.answer = LinkTrouble::Answer::swallow;  // a greeting or a push, which answers no call
    }
    if (trouble.answer == LinkTrouble::Answer::close) return false;
    if (trouble.answer == LinkTrouble::Answer::swallow) connection_.has_lost_bytes = swallows_replies_ = true;
    if (swallows_replies_) return true;
    context_.keep_back(connection_, trouble);
    if (trouble.answer == LinkTrouble::Answer::corrupt) framing_.corrupt(bytes);
    if (trouble.answer == LinkTrouble::Answer::truncate) bytes.resize(bytes.size() / 2);
    if (connection_.caller.write(bytes, no_deadline) != Stream::Status::ok) return false;
    if (trouble.answer == LinkTrouble::Answer::truncate) upstream_.close();
    return true;
  }

  const Framing& framing_;
  LinkConnection& connection_;
  LinkContext& context_;
  Stream upstream_;
  // For each reply that is owed: the kind of its call, and what is to happen to it.
  std::deque<std::pair<std::string, LinkTrouble>> awaited_;
  // Once a direction has lost bytes, nothing after them would make sense.
  bool swallows_calls_ = false;
  bool swallows_replies_ = false;
};

}  // namespace

void relay(const Framing& framing, LinkConnection& connection, LinkContext& context, Stream upstream,
           const ReadAhead& ahead) {
  Relay(framing, connection, context, std::move(upstream)).run(ahead);
}

void RelayedProtocol::serve(LinkConnection& connection, LinkContext& context) {
  if (auto upstream = context.connect_to_dependency(deadline_in(std::chrono::seconds(30))))
    relay(*this, connection, context, std::move(*upstream));
}

}  // namespace ordeal
