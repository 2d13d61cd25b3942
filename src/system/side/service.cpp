#include "side/service.hpp"

#include <fmt/format.h>
#include <re2/re2.h>

#include "core/bytes.hpp"
#include "core/diagnostic.hpp"
#include "core/json_text.hpp"
#include "drivers/exec.hpp"
#include "io/process_table.hpp"
#include "plan/secrets.hpp"
#include "side/signer.hpp"

namespace ordeal {
namespace {

using namespace std::chrono_literals;

constexpr Duration least_stop_grace = 5s;
constexpr Duration least_hook_time = 30s;
constexpr Duration least_prepare_time = 120s;

Reply reply_of(const CommandResult& result) {
  switch (result.end) {
    case CommandResult::End::exited: return command_reply(result.exit, result.out, result.err);
    case CommandResult::End::timed_out: return Reply::failed(Failure::timeout);
    case CommandResult::End::flooded: return Reply::failed(Failure::malformed, result.description);
    case CommandResult::End::not_started: break;
  }
  return Reply::failed(Failure::start, result.description);
}

std::string quote_reply(const Reply& reply, const Plan& plan) {
  constexpr size_t longest = 300;
  return std::string(first_characters(to_text(apply_masks(reply.value, plan.secrets)), longest));
}

}  // namespace

Service::Service(const Plan& plan, const Program& program, std::string name, Timeline& timeline,
                 const SideNetwork* network)
    : timeline_(timeline), folder_(program.tmpfs), place_(plan, program, std::move(name), folder_.path(), network) {}

void Service::set_story(const Json* vars, const Story& story) {
  place_.set_story(vars, story.seed);
  instruments_.set_story(story);
}

StartFailure Service::failure(const std::vector<std::string>& words, std::string reason, size_t log_start) {
  constexpr size_t lines_shown = 12;
  const Masks& secrets = place_.plan().secrets;
  std::string line;
  for (const std::string& word : words)
    line.append(line.empty() ? "" : " ").append(shell_quote(apply_masks(word, secrets)));
  return {place_.name(), line, mask_excerpt(std::move(reason), secrets),
          mask_excerpt(log().last_lines(log_start, lines_shown), secrets)};
}

std::optional<StartFailure> Service::install(PreparedFolders* prepared) {
  if (auto failed = fill_folder(prepared)) return failed;
  if (auto failed = start()) return failed;
  if (program().address && !wipe()) return failure({place_.endpoint().text()}, "its `wipe` failed", 0);
  return std::nullopt;
}

std::optional<StartFailure> Service::fill_folder(PreparedFolders* prepared) {
  if (prepared != nullptr && folder_.copy_prepared(place_, *prepared)) return std::nullopt;
  folder_.write_files(place_);
  const auto& prepare = program().prepare;
  if (!prepare) return std::nullopt;
  const CommandResult result = run(*prepare, place_.scope(), std::max(program().ready_within, least_prepare_time));
  log().append(result.out);
  if (result.end != CommandResult::End::exited || result.exit != 0)
    return failure(expand_command(*prepare, place_.scope()), "`prepare` failed: " + result.description, 0);
  if (prepared != nullptr && !process_.has_leftovers()) folder_.offer_as_prepared(place_, *prepared);
  return std::nullopt;
}

void Service::make_client() {
  client_.emplace(*program().driver, place_.endpoint(), timeline_);
  client_->state.time_of_day = [this] { return instruments_.time_of_day(); };
  second_client_.reset();
}

Client& Service::second_client() {
  if (!second_client_) second_client_.emplace(*program().driver, place_.endpoint(), timeline_).state = client_->state;
  return *second_client_;
}

std::optional<StartFailure> Service::start() {
  if (!client_) make_client();
  const size_t log_start = log().end();
  state_ = State::starting;
  instruments_.restart_entropy();
  std::string problem = program().run ? launch() : "";
  if (problem.empty()) problem = wait_until_ready(log_start);
  if (problem.empty()) instruments_.inspect();
  state_ = problem.empty() ? State::up : State::down;
  may_be_booting_ =
      program().driver->transport == Driver::Transport::pipes && !program().ready_poll && !program().ready_log;
  if (!was_restarted_) client_->state.notifications.clear();
  if (problem.empty()) return std::nullopt;
  StartFailure failed =
      failure(program().run ? expand_command(*program().run, place_.scope()) : std::vector{place_.endpoint().text()},
              problem, log_start);
  if (Process* main = process_.main()) main->kill();
  return failed;
}

Command Service::with_instruments(Command command) {
  instruments_.add_to(command);
  instruments_.code_hooks().add_to(command);
  if (const Disk* disk = folder_.disk()) command.trap = disk->trap();
  return command;
}

std::string Service::launch() {
  const Command command = with_instruments(place_.command_for(expand_command(*program().run, place_.scope())));
  const Driver::Transport transport = program().driver->transport;
  if (transport != Driver::Transport::command)
    return process_.launch(command, transport == Driver::Transport::pipes ? &*client_ : nullptr);
  // Each request will run it.
  return command.why_it_cannot_run();
}

std::string Service::wait_until_ready(size_t log_start) {
  const Deadline deadline = deadline_in(program().ready_within);
  for (Backoff backoff;; backoff.wait()) {
    const std::string lack = why_not_ready(log_start, deadline);
    if (lack.empty()) return {};
    if (Process* main = process_.main(); main != nullptr && main->has_ended()) return main->describe_end();
    if (Clock::now() >= deadline)
      return fmt::format("it was not ready within {}: {}", format_duration(program().ready_within), lack);
  }
}

std::string Service::why_not_ready(size_t log_start, Deadline deadline) {
  if (const auto& wanted = program().ready_log) {
    const std::string_view printed = log().since(log_start);
    if (!RE2::PartialMatch({printed.data(), printed.size()}, *wanted)) return "its output never matched `ready.log`";
  }
  if (program().driver->transport == Driver::Transport::socket && !client_->connect(spare_connection(), deadline))
    return (program().tls ? "nothing spoke TLS on " : "nothing listened on ") + place_.endpoint().text();
  const std::optional<Reply> reply = ask_if_ready();
  if (!reply) return {};
  // A server that wants a password before it answers the driver's ping is up all the same.
  const bool is_ready = program().ready_poll ? program().ready_poll->is_met_by(*reply)
                                             : reply->outcome.is_success() || reply->outcome.kind() == "NOAUTH";
  return is_ready ? "" : "its last answer to `ready` was " + quote_reply(*reply, place_.plan());
}

std::optional<Reply> Service::ask_if_ready() {
  const Scope scope = place_.scope();
  if (is_paused() && state_ != State::starting) return std::nullopt;
  if (program().ready_poll) return send(program().ready_poll->send.expand(scope), spare_connection(), scope);
  if (program().ready_log || program().driver->ping.is_null()) return std::nullopt;
  return send(program().driver->ping, spare_connection(), scope);
}

void Service::finish_booting(const std::function<bool()>& awaits_link) {
  constexpr Duration longest_boot = 5s;  // for one that is never idle
  // A paused process looks idle, and has yet to boot.
  if (is_paused() || !std::exchange(may_be_booting_, false) || state_ != State::up) return;
  const Deadline deadline = deadline_in(longest_boot);
  process_.wait_until_idle(deadline);
  while (awaits_link && awaits_link() && Clock::now() < deadline) process_.wait_until_idle(deadline);
}

bool Service::wipe() {
  if (state_ != State::up || notice_exit()) return false;
  client_->forget_story();
  if (second_client_) second_client_->forget_story();
  const Wipe wipe = program().wipe.value_or(Wipe());
  const Reply reply = wipe.hook ? run_hook(*wipe.hook, place_.scope()) : Reply();
  client_->state.cookies.clear();
  client_->state.notifications.clear();
  if (!wipe.is_met_by(reply)) log().remark("`wipe` gave " + quote_reply(reply, place_.plan()));
  return wipe.is_met_by(reply);
}

void Service::hold_down() {
  ++times_stopped_;
  ++holds_;
  state_ = State::down;
  was_restarted_ = true;
  queued_.clear();
  client_->disconnect();
  second_client_.reset();
}

void Service::kill() {
  hold_down();
  process_.kill();
  instruments_.forget_processes();
}

Duration Service::stop_grace() const { return std::max(program().timeout, least_stop_grace); }

Reply Service::stop() {
  finish_booting();  // or the signal would race its handler
  // If it is down already, how it went has been compared.
  const bool was_up = state_ == State::up;
  hold_down();
  Reply reply = process_.stop(stop_grace());
  instruments_.forget_processes();
  return was_up ? reply : Reply();
}

Reply Service::restart() {
  if (--holds_ > 0) return {};
  log().remark("restart");
  if (earlier_program_ != nullptr) folder_.write_files(place_, std::exchange(earlier_program_, nullptr));
  const auto failed = start();
  if (failed) log().remark(failed->reason);
  if (is_paused() && process_.main() != nullptr) process_.main()->pause();
  return failed ? Reply::failed(Failure::start) : Reply();
}

void Service::switch_program(const Program& program) {
  ClientState kept = std::move(client_->state);
  earlier_program_ = &place_.program();
  place_.switch_program(program);
  make_client();
  client_->state.cookies = std::move(kept.cookies);
}

void Service::pause() {
  ++pauses_;
  if (Process* main = process_.main()) main->pause();
}

// Requests that came meanwhile are served now, one by one: left to the kernel, their order would be a race.
void Service::resume() {
  if (--pauses_ > 0) return;
  if (Process* main = process_.main()) main->resume();
  for (auto& [request, connection, sender] : std::exchange(queued_, {})) {
    const bool is_of_another = sender.user != client_->state.user;
    if (is_of_another) std::swap(client_->state, sender);
    send_all({&request, 1}, connection);
    if (is_of_another) std::swap(client_->state, sender);
  }
}

const std::string& Service::spare_connection() const {
  static const std::string main;
  static const std::string apart = "\nprobes";
  return program().driver->probes_apart ? apart : main;
}

void Service::prepare_requests(const Scope& scope, Client* via) {
  ClientState& state = (via != nullptr ? *via : *client_).state;
  state.headers = program().headers.expand(scope);
  state.sign = program().signing ? make_signer(*this, *program().signing, scope) : nullptr;
}

Reply Service::send(const Json& request, const std::string& connection, const Scope& scope, Client* via) {
  if (client_) prepare_requests(scope, via);
  return std::move(send_all({&request, 1}, connection, via).front());
}

std::optional<Failure> Service::why_unreachable() const {
  if (state_ == State::down) return Failure::down;
  if (state_ == State::exited) return Failure::exited;
  // No reply can come, so there is nothing to wait for.
  if (is_paused() && state_ == State::up) return Failure::timeout;
  return std::nullopt;
}

std::vector<Reply> Service::send_all(std::span<const Json> requests, const std::string& connection, Client* via) {
  if (via == nullptr && client_) via = &*client_;
  if (const auto failure = why_unreachable()) {
    for (size_t at = 0; failure == Failure::timeout && at < requests.size(); ++at)
      queued_.push_back({requests[at], connection, via->state});
    return {Reply::failed(*failure)};
  }
  const bool is_exec = program().driver->transport == Driver::Transport::command;
  std::vector<Reply> replies =
      is_exec ? std::vector{exec(requests.front())} : via->exchange(requests, connection, program().timeout);
  may_be_booting_ = false;
  if (state_ == State::up && replies.back().outcome.is_failure()) explain_failure(replies.back());
  return replies;
}

// A dying process closes its sockets a moment before its end can be seen.
void Service::explain_failure(Reply& reply) {
  if (!reply.explanation.empty()) log().remark(mask_excerpt(reply.explanation, place_.plan().secrets));
  Process* main = process_.main();
  if (main == nullptr) return;
  const Outcome& outcome = reply.outcome;
  const bool is_surely_going = outcome.is(Failure::down) || program().driver->transport == Driver::Transport::pipes;
  if (outcome.is(Failure::reset) || outcome.is(Failure::down) || (outcome.is(Failure::malformed) && !is_surely_going)) {
    const auto is_exiting = [&] {
      return status_of(main->pid()).value_or(ProcessStatus{.is_exiting = true}).is_exiting;
    };
    if (!main->wait_for_exit(deadline_in(is_surely_going ? 500ms : 40ms)) && is_exiting())
      main->wait_for_exit(deadline_in(5s));
  }
  if (notice_exit()) reply = Reply::failed(Failure::exited);
}

bool Service::notice_exit() {
  Process* main = process_.main();
  if (main == nullptr || !main->has_ended()) return false;
  if (!was_restarted_ && client_->was_never_heard())
    late_failure_ = failure(expand_command(*program().run, place_.scope()), main->describe_end(), 0);
  log().remark(main->describe_end());
  state_ = State::exited;
  return true;
}

Reply Service::exec(const Json& request) {
  const Json line = program().run->expand(place_.scope());
  std::vector<std::string> words =
      line.is_array() ? to_words(line)
                      : std::vector<std::string>{"/bin/sh", "-c", json_to_bytes(line) + R"( "$@")", "sh"};
  if (const Json* args = member(request, "args")) std::ranges::move(to_words(*args), std::back_inserter(words));
  const Json* input = member(request, "stdin");
  return reply_of(process_.run(with_instruments(place_.command_for(std::move(words))),
                               input != nullptr ? json_to_bytes(*input) : "", program().timeout));
}

CommandResult Service::run(const Template& command, const Scope& scope, Duration timeout) {
  Command placed = place_.command_for(expand_command(command, scope));
  instruments_.add_to(placed);
  CommandResult result = process_.run(placed, "", timeout);
  log().append(result.err);
  return result;
}

Reply Service::run_hook(const Hook& hook, const Scope& scope) {
  if (hook.send) return send(hook.send->expand(scope), spare_connection(), scope);
  const CommandResult result = run(*hook.run, scope, std::max(program().timeout, least_hook_time));
  log().append(result.out);
  if (result.end == CommandResult::End::not_started)
    throw MachineryError("a hook of " + place_.name() + " cannot be run: " + result.description);
  return result.end == CommandResult::End::exited ? Reply::of_exit(result.exit) : reply_of(result);
}

Reply Service::poll(const Poll& poll, const Scope& scope, Client* via) {
  const Deadline began = timeline_.now();
  const Json request = poll.send.expand(scope);
  for (Backoff backoff;;) {
    Reply reply = send(request, spare_connection(), scope, via);
    if (state_ != State::up || poll.is_met_by(reply)) return reply;
    if (timeline_.now() >= began + poll.within) return Reply::failed(Failure::timeout);
    if (timeline_.can_skip()) {
      timeline_.pass((timeline_.now() - began) / 12 + 1ms);
    } else {
      backoff.wait();
    }
  }
}

}  // namespace ordeal
