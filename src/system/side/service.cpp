#include "side/service.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <re2/re2.h>

#include "core/bytes.hpp"
#include "core/diagnostic.hpp"
#include "core/json_text.hpp"
#include "io/process_table.hpp"
#include "plan/secrets.hpp"

namespace ordeal {
namespace {

using namespace std::chrono_literals;

constexpr Duration least_stop_grace = 5s;

}  // namespace

Service::Service(const Plan& plan, const Program& program, std::string name, Timeline& timeline)
    : plan_(plan), program_(&program), name_(std::move(name)), timeline_(timeline), folder_(program.tmpfs) {
  // After an upgrade it runs the other program, on the same clock.
  if (program.needs_shim() || plan.programs.old_side.needs_shim() || plan.programs.new_side.needs_shim())
    shim_ = std::make_unique<Shim>();
  place_["dir"] = dir().string();
  ports_.emplace("port", Port::For::service);
  for (const std::string& port : program.port_names) ports_.emplace("port." + port, Port::For::service);
  for (const auto& [key, port] : ports_) place_[key] = port.number();
}

void Service::set_story(const Json* vars, const Story& story) {
  vars_ = vars;
  seed_ = story.seed;
  if (shim_) shim_->set_time_of_day(story.now.value_or(WallTime::clock::now()));
  turn_entropy();
  if (program_->address) place_["port"] = endpoint().port;
}

Endpoint Service::endpoint() const {
  if (!program_->address) return {.port = ports_.at("port").number()};
  const std::string text = program_->address->expand_text(scope());
  if (auto endpoint = Endpoint::parse(text)) return *endpoint;
  throw MachineryError(fmt::format("the address of {} is `{}`, not host:port", name_, text));
}

void Service::add_masks(Masks& masks, const std::string& suffix) const {
  masks.push_back({dir().string(), "<dir" + suffix + ">"});
  const auto add = [&](const Endpoint& address, const std::string& label) {
    masks.push_back({address.text(), "<" + label + suffix + ">"});
    masks.push_back({fmt::format("localhost:{}", address.port), "localhost:<port" + suffix + ">"});
  };
  add(endpoint(), "address");
  for (const std::string& name : program_->port_names)
    add({.port = ports_.at("port." + name).number()}, "address " + name);
}

void Service::write_files(const Program* earlier) {
  for (const StartFile& file : program_->files) {
    const fs::path path = dir() / file.path.expand_text(scope());
    // After an upgrade the configuration is new's, but data that both were seeded with has moved on and must stay.
    const auto is_same = [&](const StartFile& other) {
      return dir() / other.path.expand_text(scope()) == path &&
             (file.copy || other.content.expand_text(scope()) == file.content.expand_text(scope()));
    };
    if (earlier != nullptr && !file.templated && std::ranges::any_of(earlier->files, is_same)) continue;
    if (!is_inside(dir(), path))
      throw MachineryError(fmt::format("the file {} of {} is not under its folder", path.string(), name_));
    if (!file.copy) {
      write_file(path, file.content.expand_text(scope()));
      continue;
    }
    make_folder(path.parent_path());
    const fs::path source = fs::canonical(file.content.expand_text(scope()));
    fs::copy(source, path,
             fs::copy_options::recursive | fs::copy_options::skip_existing | fs::copy_options::copy_symlinks);
  }
}

Command Service::command_for(std::vector<std::string> words) const {
  const bool is_exec = program_->driver->transport == Driver::Transport::command;
  const fs::path folder = program_->cwd ? fs::path(plan_.dir) / program_->cwd->expand_text(scope())
                          : is_exec     ? dir()
                                        : fs::path(plan_.dir);
  Command command{std::move(words), folder, {{"PWD", folder.lexically_normal()}}, plan_.dir};
  const Json variables = program_->env.expand(scope());
  for (auto variable = variables.begin(); variables.is_object() && variable != variables.end(); ++variable) {
    if (!variable->is_null()) command.environment[variable.key()] = json_to_bytes(*variable);
  }
  if (program_->needs_shim()) shim_->preload_into(command, program_->has_clock, program_->seed_random);
  return command;
}

StartFailure Service::failure(const std::vector<std::string>& words, std::string reason, size_t log_start) {
  constexpr size_t lines_shown = 12;
  std::string line;
  for (const std::string& word : words)
    line.append(line.empty() ? "" : " ").append(shell_quote(apply_masks(word, plan_.secrets)));
  return {name_, line, mask_excerpt(std::move(reason), plan_.secrets),
          mask_excerpt(log().last_lines(log_start, lines_shown), plan_.secrets)};
}

std::optional<StartFailure> Service::install(PreparedFolders* prepared) {
  if (auto failed = fill_folder(prepared)) return failed;
  if (auto failed = start()) return failed;
  if (program_->address && !wipe()) return failure({endpoint().text()}, "its `wipe` failed", 0);
  return std::nullopt;
}

std::optional<StartFailure> Service::start() {
  if (!client_) client_.emplace(*program_->driver, endpoint(), timeline_);
  const size_t log_start = log_.end();
  state_ = State::starting;
  turn_entropy();
  std::string problem = program_->run ? launch() : "";
  if (problem.empty()) problem = wait_until_ready(log_start);
  if (problem.empty()) inspect_shim();
  state_ = problem.empty() ? State::up : State::down;
  client_->state.notifications.clear();
  if (problem.empty()) return std::nullopt;
  StartFailure failed = failure(
      program_->run ? expand_command(*program_->run, scope()) : std::vector{endpoint().text()}, problem, log_start);
  if (process_) process_->kill();
  return failed;
}

std::string Service::launch() {
  Command command = command_for(expand_command(*program_->run, scope()));
  if (disk_) command.trap = disk_->trap();
  if (!fs::is_directory(command.folder)) return fmt::format("its `cwd`, {}, is not a folder", command.folder);
  const Driver::Transport transport = program_->driver->transport;
  if (transport == Driver::Transport::command) {
    return command.find_program().empty()
               ? fmt::format("there is no program `{}` to run", command.words.empty() ? "" : command.words.front())
               : "";
  }
  Pipe output = Pipe::open();
  if (transport == Driver::Transport::pipes) {
    Pipe requests = Pipe::open();
    Pipe replies = Pipe::open();
    process_ = std::make_unique<Process>(
        command, std::array{requests.read_end.get(), replies.write_end.get(), output.write_end.get()});
    client_->attach_pipes(Stream(std::move(requests.write_end)), Stream(std::move(replies.read_end)));
  } else {
    const Descriptor nothing = checked(open("/dev/null", O_RDONLY | O_CLOEXEC), "open /dev/null");
    process_ =
        std::make_unique<Process>(command, std::array{nothing.get(), output.write_end.get(), output.write_end.get()});
  }
  output_reader_.reset();
  output_.emplace(std::move(output.read_end));
  output_reader_.emplace([this] {
    for (auto read = output_->read(no_deadline); read.status == Stream::Status::ok; read = output_->read(no_deadline))
      log_.append(read.bytes);
  });
  return process_->wait_for_start();
}

std::string Service::wait_until_ready(size_t log_start) {
  const Driver& driver = *program_->driver;
  const Deadline deadline = deadline_in(program_->ready_within);
  std::string lacking;
  for (Backoff backoff;; backoff.wait()) {
    const std::string_view printed = program_->ready_log ? log().since(log_start) : "";
    if (program_->ready_log && !RE2::PartialMatch({printed.data(), printed.size()}, *program_->ready_log)) {
      lacking = "its output never matched `ready.log`";
    } else if (driver.transport == Driver::Transport::socket && !client_->connect(spare_connection(), deadline)) {
      lacking = "nothing listened on " + endpoint().text();
    } else if (!program_->ready_poll && (driver.ping.is_null() || program_->ready_log)) {
      return {};
    } else {
      const Poll ping{Template(driver.ping)};
      const Poll& asked = program_->ready_poll ? *program_->ready_poll : ping;
      const Json outcome = send(asked.send.expand(scope()), spare_connection(), scope()).outcome;
      const bool wants_password = !program_->ready_poll && outcome_kind(outcome) == "NOAUTH";
      if (asked.is_met_by(outcome) || wants_password) return {};
      lacking = fmt::format("its last answer to `ready` was {}",
                            first_characters(to_text(apply_masks(outcome, plan_.secrets)), 300));
    }
    if (process_ && process_->has_ended()) return process_->describe_end();
    if (Clock::now() >= deadline)
      return fmt::format("it was not ready within {}: {}", format_duration(program_->ready_within), lacking);
  }
}

bool Service::wipe() {
  if (state_ != State::up || notice_exit()) return false;
  client_->forget_story();
  const Reply reply = program_->wipe ? run_hook(*program_->wipe, scope()) : Reply();
  client_->state.cookies.clear();
  client_->state.notifications.clear();
  if (!is_success(reply.outcome))
    log_.remark(
        fmt::format("`wipe` gave {}", first_characters(to_text(apply_masks(reply.outcome, plan_.secrets)), 300)));
  return is_success(reply.outcome);
}

void Service::take_down(bool gently) {
  ++holds_;
  state_ = State::down;
  restarted_ = true;
  queued_.clear();
  client_->disconnect();
  leftovers_.clear();
  if (!process_) return;
  log().remark(gently ? "SIGTERM" : "SIGKILL");
  if (gently) process_->terminate();
  if (gently && !process_->wait_until_gone(deadline_in(std::max(program_->timeout, least_stop_grace))))
    log().remark("it did not stop, so SIGKILL");
  process_->kill();
  process_.reset();
  if (shim_) shim_->forget_processes();
}

void Service::abandon() {
  if (process_) process_->abandon();
  for (const auto& leftover : leftovers_) leftover->abandon();
}

void Service::kill() { take_down(false); }
void Service::stop() { take_down(true); }

Json Service::restart() {
  if (--holds_ > 0) return Json::object();
  log().remark("restart");
  if (earlier_program_ != nullptr) write_files(std::exchange(earlier_program_, nullptr));
  const bool was_paused = std::exchange(paused_, false);
  const auto failed = start();
  if (failed) log_.remark(failed->reason);
  if (was_paused) pause();
  return failed ? Reply::failed(Failure::start).outcome : Json::object();
}

void Service::switch_program(const Program& program) {
  ClientState kept = std::move(client_->state);
  earlier_program_ = std::exchange(program_, &program);
  client_.emplace(*program.driver, endpoint(), timeline_);
  client_->state.cookies = std::move(kept.cookies);
}

void Service::pause() {
  paused_ = true;
  if (process_) process_->pause();
}

// Requests that came meanwhile are served now, one by one: left to the kernel, their order would be a race.
void Service::resume() {
  paused_ = false;
  if (process_) process_->resume();
  for (const auto& [request, connection] : std::exchange(queued_, {})) send_all({&request, 1}, connection);
}

void Service::wait_until_idle() {
  constexpr int calm_readings = 4;
  const Deadline deadline = deadline_in(program_->ready_within);
  uint64_t last_ticks = 0;
  for (int calm = 0; process_ && calm < calm_readings && Clock::now() < deadline; sleep_for(5ms)) {
    std::vector<pid_t> family = descendants_of(process_->pid());
    family.push_back(process_->pid());
    uint64_t ticks = 0;
    bool running = false;
    for (const pid_t member : family) {
      const ProcessStatus status = status_of(member).value_or(ProcessStatus());
      ticks += status.cpu_ticks;
      running = running || status.is_running;
    }
    calm = std::exchange(last_ticks, ticks) == ticks && !running ? calm + 1 : 0;
  }
}

Log& Service::log() {
  // Bounded, since a service may print as fast as this reads.
  for (int reads = 0; output_ && reads < 8; ++reads) {
    const Stream::Read read = output_->read_now();
    if (read.status != Stream::Status::ok) break;
    log_.append(read.bytes);
  }
  return log_;
}

}  // namespace ordeal
