#include "runner/real_runner.hpp"

#include "io/process_table.hpp"

namespace ordeal {
namespace {

// How soon a signal or the end of `--time` is noticed.
constexpr Duration attention_interval = std::chrono::milliseconds(50);

}  // namespace

RealRunner::RealRunner(RunSettings settings, bool one_job)
    : settings_(std::move(settings)), pace_(one_job ? 1 : settings_.jobs, usable_cores()), workers_(pace_.most()) {}

std::vector<Trace> RealRunner::run_all(std::span<const RunRequest> requests) {
  if (std::ranges::any_of(requests, &RunRequest::alone)) wait_until_alone();
  std::vector<std::future<Trace>> futures;
  for (const RunRequest& request : requests) futures.push_back(workers_.start(request));

  const bool is_optional = std::ranges::all_of(requests, &RunRequest::is_optional);
  std::vector<Trace> traces;
  for (std::future<Trace>& future : futures) {
    while (future.wait_for(attention_interval) != std::future_status::ready) {
      if (is_optional ? is_out_of_time() : must_stop_confirming()) workers_.abort_all();
    }
    traces.push_back(future.get());
  }
  return traces;
}

void RealRunner::wait_until_alone() {
  for (size_t seen = 0; !workers_.is_idle(); workers_.wait_for_news(seen, attention_interval)) {
    if (is_out_of_time()) workers_.abort_all();
  }
}

void RealRunner::wait_until(Deadline moment) {
  while (now() < moment && !must_stop_confirming())
    std::this_thread::sleep_until(std::min(moment, deadline_in(attention_interval)));
}

bool RealRunner::is_out_of_time() const { return is_interrupted() || (settings_.time && elapsed() >= *settings_.time); }

bool RealRunner::is_overdue() const {
  constexpr Duration grace = std::chrono::seconds(5);
  return settings_.time && elapsed() >= *settings_.time + grace;
}

void RealRunner::say(const std::string& line, bool lasting) const {
  if (settings_.progress) settings_.progress(line, lasting);
}

}  // namespace ordeal
