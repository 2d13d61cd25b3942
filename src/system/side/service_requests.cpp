#include "core/bytes.hpp"
#include "core/diagnostic.hpp"
#include "drivers/exec.hpp"
#include "io/process_table.hpp"
#include "plan/secrets.hpp"
#include "side/service.hpp"

namespace ordeal {
namespace {

using namespace std::chrono_literals;

constexpr size_t most_leftovers = 64;

Reply reply_of(const CommandResult& result) {
  switch (result.end) {
    case CommandResult::End::exited: return {command_outcome(result.exit, result.out, result.err)};
    case CommandResult::End::timed_out: return Reply::failed(Failure::timeout);
    case CommandResult::End::flooded: return Reply::failed(Failure::malformed, result.description);
    case CommandResult::End::not_started: break;
  }
  return Reply::failed(Failure::start, result.description);
}

}  // namespace

const std::string& Service::spare_connection() const {
  static const std::string main;
  static const std::string apart = "\nprobes";
  return program_->driver->probes_apart ? apart : main;
}

Reply Service::send(const Json& request, const std::string& connection, const Scope& scope) {
  if (client_) client_->state.headers = program_->headers.expand(scope);
  return std::move(send_all({&request, 1}, connection).front());
}

std::vector<Reply> Service::send_all(std::span<const Json> requests, const std::string& connection) {
  if (state_ == State::down || state_ == State::exited)
    return {Reply::failed(state_ == State::down ? Failure::down : Failure::exited)};
  if (paused_) {
    // No reply can come, so there is nothing to wait for.
    for (const Json& request : requests) queued_.emplace_back(request, connection);
    return {Reply::failed(Failure::timeout)};
  }
  const bool is_exec = program_->driver->transport == Driver::Transport::command;
  std::vector<Reply> replies =
      is_exec ? std::vector{exec(requests.front())} : client_->exchange(requests, connection, program_->timeout);
  if (state_ == State::up && is_failure(replies.back().outcome)) explain_failure(replies.back());
  return replies;
}

// A dying process closes its sockets a moment before its end can be seen.
void Service::explain_failure(Reply& reply) {
  if (!reply.explanation.empty()) log().remark(mask_excerpt(reply.explanation, plan_.secrets));
  if (!process_) return;
  const std::string kind = outcome_kind(reply.outcome);
  const bool is_surely_going = kind == "down" || program_->driver->transport == Driver::Transport::pipes;
  if (kind == "reset" || kind == "down" || (kind == "malformed" && !is_surely_going)) {
    const auto is_exiting = [&] {
      return status_of(process_->pid()).value_or(ProcessStatus{.is_exiting = true}).is_exiting;
    };
    if (!process_->wait_for_exit(deadline_in(is_surely_going ? 500ms : 40ms)) && is_exiting())
      process_->wait_for_exit(deadline_in(5s));
  }
  if (!notice_exit()) return;
  reply = Reply::failed(Failure::exited);
}

bool Service::notice_exit() {
  if (!process_ || !process_->has_ended()) return false;
  if (!restarted_ && client_->was_never_heard())
    late_failure_ = failure(expand_command(*program_->run, scope()), process_->describe_end(), 0);
  log().remark(process_->describe_end());
  state_ = State::exited;
  return true;
}

Reply Service::exec(const Json& request) {
  const Json line = program_->run->expand(scope());
  std::vector<std::string> words =
      line.is_array() ? to_words(line)
                      : std::vector<std::string>{"/bin/sh", "-c", json_to_bytes(line) + R"( "$@")", "sh"};
  if (const Json* args = member(request, "args")) std::ranges::move(to_words(*args), std::back_inserter(words));
  const Json* input = member(request, "stdin");
  Command command = command_for(std::move(words));
  if (disk_) command.trap = disk_->trap();
  CommandResult result = run_command(command, input != nullptr ? json_to_bytes(*input) : "",
                                     deadline_in(program_->timeout), max_reply_bytes);
  keep_leftover(result);
  return reply_of(result);
}

CommandResult Service::run(const Template& command, const Scope& scope, Duration timeout) {
  CommandResult result =
      run_command(command_for(expand_command(command, scope)), "", deadline_in(timeout), max_reply_bytes);
  log().append(result.err);
  keep_leftover(result);
  return result;
}

// What a command leaves in the background lives as long as the side does.
void Service::keep_leftover(CommandResult& result) {
  if (!result.leftover) return;
  std::erase_if(leftovers_, [](const auto& process) { return process->wait_until_gone({}); });
  if (leftovers_.size() == most_leftovers) leftovers_.pop_front();
  leftovers_.push_back(std::move(result.leftover));
}

Reply Service::run_hook(const Hook& hook, const Scope& scope) {
  if (hook.send) return send(hook.send->expand(scope), spare_connection(), scope);
  const CommandResult result = run(*hook.run, scope, std::max<Duration>(program_->timeout, 30s));
  log_.append(result.out);
  if (result.end == CommandResult::End::not_started)
    throw MachineryError("a hook of " + name_ + " cannot be run: " + result.description);
  return result.end == CommandResult::End::exited ? Reply{object_of("exit", result.exit)} : reply_of(result);
}

Reply Service::poll(const Poll& poll, const Scope& scope) {
  const Deadline began = timeline_.now();
  const Json request = poll.send.expand(scope);
  for (Backoff backoff;; timeline_.can_skip() ? timeline_.pass((timeline_.now() - began) / 12 + 1ms) : backoff.wait()) {
    Reply reply = send(request, spare_connection(), scope);
    if (state_ != State::up || poll.is_met_by(reply.outcome)) return reply;
    if (timeline_.now() >= began + poll.within) return Reply::failed(Failure::timeout);
  }
}

}  // namespace ordeal
