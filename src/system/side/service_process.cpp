#include "side/service_process.hpp"

#include <fcntl.h>
#include <fmt/format.h>

#include "io/process_table.hpp"

namespace ordeal {

std::string ServiceProcess::launch(const Command& command, Client* over_pipes) {
  if (std::string problem = command.why_it_cannot_run(); !problem.empty()) return problem;
  Pipe output = Pipe::open();
  if (over_pipes != nullptr) {
    Pipe requests = Pipe::open();
    Pipe replies = Pipe::open();
    process_ = std::make_unique<Process>(
        command, std::array{requests.read_end.get(), replies.write_end.get(), output.write_end.get()});
    over_pipes->attach_pipes(Stream(std::move(requests.write_end)), Stream(std::move(replies.read_end)));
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

CommandResult ServiceProcess::run(const Command& command, std::string_view input, Duration timeout) {
  constexpr size_t most_leftovers = 64;
  CommandResult result = run_command(command, input, deadline_in(timeout), max_reply_bytes);
  if (!result.leftover) return result;
  if (has_leftovers() && leftovers_.size() == most_leftovers) leftovers_.pop_front();
  leftovers_.push_back(std::move(result.leftover));
  return result;
}

bool ServiceProcess::has_leftovers() {
  std::erase_if(leftovers_, [](const auto& leftover) { return leftover->process->wait_until_gone({}); });
  return !leftovers_.empty();
}

Reply ServiceProcess::stop(Duration grace) {
  leftovers_.clear();
  if (!process_) return {};
  log().remark("SIGTERM");
  const Process::Stop stop = process_->stop(deadline_in(grace));
  if (!stop.is_gone) log().remark("it did not stop, so SIGKILL");
  if (stop.bad_exit != 0) log().remark(fmt::format("it stopped with status {}", stop.bad_exit));
  process_->kill();
  process_.reset();
  if (stop.bad_exit != 0) return Reply::of_exit(stop.bad_exit);
  return stop.hangs ? Reply::failed(Failure::timeout) : Reply();
}

void ServiceProcess::kill() {
  leftovers_.clear();
  if (!process_) return;
  log().remark("SIGKILL");
  process_->kill();
  process_.reset();
}

void ServiceProcess::abandon() {
  if (process_) process_->abandon();
  for (const auto& leftover : leftovers_) leftover->process->abandon();
}

void ServiceProcess::wait_until_idle(Deadline deadline) const {
  constexpr int calm_readings = 4;
  constexpr Duration between_readings = std::chrono::milliseconds(5);
  uint64_t last_ticks = 0;
  for (int calm = 0; process_ && calm < calm_readings && Clock::now() < deadline; sleep_for(between_readings)) {
    // Finding its descendants reads the whole process table, which can wait while the process itself is busy.
    if (status_of(process_->pid()).value_or(ProcessStatus()).is_running) {
      calm = 0;
      continue;
    }
    std::vector<pid_t> members = descendants_of(process_->pid());
    members.push_back(process_->pid());
    uint64_t ticks = 0;
    bool is_running = false;
    for (const pid_t member : members) {
      const ProcessStatus status = status_of(member).value_or(ProcessStatus());
      ticks += status.cpu_ticks;
      is_running = is_running || status.is_running;
    }
    calm = ticks == last_ticks && !is_running ? calm + 1 : 0;
    last_ticks = ticks;
  }
}

Family ServiceProcess::family(bool only_if_asleep) const {
  return process_ && process_->keeper_pid() != 0 ? Family(process_->keeper_pid(), only_if_asleep) : Family();
}

Log& ServiceProcess::log() {
  // Bounded, since a service may print as fast as this reads.
  constexpr int most_reads = 8;
  for (int reads = 0; output_ && reads < most_reads; ++reads) {
    const Stream::Read read = output_->read_now();
    if (read.status != Stream::Status::ok) break;
    log_.append(read.bytes);
  }
  return log_;
}

}  // namespace ordeal
