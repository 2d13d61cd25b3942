#include "io/run_command.hpp"

namespace ordeal {
namespace {

void drop_output(Stream& stream) {
  while (stream.read(no_deadline).status == Stream::Status::ok) {
  }
}

}  // namespace

Leftover::Leftover(std::unique_ptr<Process> running, Stream own_out, Stream own_err)
    : out(std::move(own_out)),
      err(std::move(own_err)),
      reading_out([this] { drop_output(out); }),
      reading_err([this] { drop_output(err); }),
      process(std::move(running)) {}

CommandResult run_command(const Command& command, std::string_view input, Deadline deadline, size_t most_output) {
  CommandResult result;
  std::array<Pipe, 3> pipes{Pipe::open(), Pipe::open(), Pipe::open()};
  auto process = std::make_unique<Process>(
      command, std::array{pipes[0].read_end.get(), pipes[1].write_end.get(), pipes[2].write_end.get()});
  Stream in(std::move(pipes[0].write_end));
  Stream out(std::move(pipes[1].read_end));
  Stream err(std::move(pipes[2].read_end));
  pipes = {};
  result.description = process->wait_for_start();
  if (!result.description.empty()) {
    result.end = CommandResult::End::not_started;
    return result;
  }

  const auto keep = [&](Stream& stream, std::string& text, Stream::Read read) {
    text += read.bytes;
    if (text.size() > most_output) {
      result.end = CommandResult::End::flooded;
      stream.close();
    }
    return read.status == Stream::Status::ok;
  };
  const auto collect = [&](Stream& stream, std::string& text) {
    while (keep(stream, text, stream.read(no_deadline))) {
    }
  };
  bool exited = false;
  {
    const Task feeding([&] {
      in.write(input, deadline);
      in.close();
    });
    const Task reading_out([&] { collect(out, result.out); });
    const Task reading_err([&] { collect(err, result.err); });
    exited = process->wait_for_exit(deadline);
  }
  // Something in the background may hold the pipes open, so only what is there now is read.
  while (keep(out, result.out, out.read_now())) {
  }
  while (keep(err, result.err, err.read_now())) {
  }
  if (!exited && result.end == CommandResult::End::exited) result.end = CommandResult::End::timed_out;
  result.exit = process->exit_code();
  result.description = result.end == CommandResult::End::flooded ? "its output is past the limit"
                       : exited                                  ? process->describe_end()
                                                                 : "it did not end in time";
  if (exited && !process->wait_until_gone({}))
    result.leftover = std::make_unique<Leftover>(std::move(process), std::move(out), std::move(err));
  return result;
}

}  // namespace ordeal
