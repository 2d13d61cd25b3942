#include "campaign/workers.hpp"

#include "io/loop.hpp"
#include "io/process_table.hpp"
#include "side/real_stage.hpp"

namespace ordeal {
namespace {

// A thread's stage, and the plan that it points into.
class StageHolder {
 public:
  explicit StageHolder(PreparedFolders& prepared) : prepared_(prepared) {}

  Trace run(const Workers::Job& job, bool overlaps, std::vector<std::string>& remarks) {
    if (plan_ != job.plan) {
      stage_.reset();
      plan_ = job.plan;
      stage_.emplace(*plan_, &prepared_);
    }
    stage_->allow(
        {.wipe = !job.fresh, .copy = !job.fresh, .overlap = overlaps && !job.alone, .skip_time = !job.real_time});
    try {
      Trace trace = job.work(*stage_);
      trace.reused_processes = !stage_->served().empty();
      trace.skipped = stage_->skipped();
      remarks = stage_->remarks();
      stage_->close(trace.story);
      return trace;
    } catch (const Aborted&) {
      stage_->discard();
      return {.cut_short = true};
    } catch (...) {
      stage_->discard();
      throw;
    }
  }

 private:
  PreparedFolders& prepared_;
  std::shared_ptr<const Plan> plan_;
  std::optional<RealStage> stage_;
};

}  // namespace

Workers::~Workers() {
  abort_all();
  {
    const std::scoped_lock lock(mutex_);
    closing_ = true;
    for (Worker& worker : workers_) worker.woken.notify_one();
  }
  for (Worker& worker : workers_) worker.thread.join();
}

std::future<Trace> Workers::start(Job job) {
  Queued queued{std::move(job), {}};
  std::future<Trace> future = queued.promise.get_future();
  const std::scoped_lock lock(mutex_);
  if (idle_.empty() && workers_.size() < most_) {
    Worker& worker = workers_.emplace_back();
    // One job means one pair at a time. Jobs beyond the cores have no core to start a pair on.
    worker.overlaps = most_ > 1 && workers_.size() <= usable_cores();
    try {
      worker.thread = std::thread([this, &worker] { serve(worker); });
    } catch (const std::system_error&) {
      workers_.pop_back();
      throw;
    }
    idle_.push_back(&worker);
  }
  if (idle_.empty()) {
    queue_.push_back(std::move(queued));
  } else {
    Worker& worker = *idle_.back();
    idle_.pop_back();
    worker.aborted = false;
    worker.given = std::move(queued);
    worker.woken.notify_one();
  }
  return future;
}

Trace Workers::take(std::future<Trace>& future) {
  Trace trace = future.get();
  if (trace.thrown) std::rethrow_exception(trace.thrown);
  return trace;
}

void Workers::serve(Worker& worker) {
  std::optional<Loop> loop;
  StageHolder stage(prepared_);
  std::unique_lock lock(mutex_);
  while (true) {
    worker.woken.wait(lock, [&] { return worker.given || closing_; });
    if (!worker.given) break;
    Queued queued = std::move(*worker.given);
    worker.given.reset();
    lock.unlock();
    Trace trace;
    std::vector<std::string> remarks;
    try {
      if (!loop) loop.emplace(&worker.aborted);
      trace = stage.run(queued.job, worker.overlaps, remarks);
    } catch (...) {
      // Not in the promise, which would share it between the threads in a way that TSan cannot follow.
      trace.thrown = std::current_exception();
    }
    lock.lock();
    remarks_.insert(remarks.begin(), remarks.end());
    // It is free before its result is seen, so that the next job comes to this thread and its processes.
    if (queue_.empty()) {
      idle_.push_back(&worker);
    } else {
      worker.aborted = false;
      worker.given = std::move(queue_.front());
      queue_.pop_front();
    }
    queued.promise.set_value(std::move(trace));
    ++ended_;
    news_.notify_all();
  }
  lock.unlock();
}

void Workers::abort_all() {
  const std::scoped_lock lock(mutex_);
  for (Queued& queued : std::exchange(queue_, {})) queued.promise.set_value({.cut_short = true});
  for (Worker& worker : workers_) worker.aborted = true;
}

void Workers::wait_for_news(size_t& seen, Duration longest) {
  std::unique_lock lock(mutex_);
  news_.wait_for(lock, longest, [&] { return ended_ != seen; });
  seen = ended_;
}

std::set<std::string> Workers::take_remarks() {
  const std::scoped_lock lock(mutex_);
  return std::exchange(remarks_, {});
}

bool Workers::is_idle() {
  const std::scoped_lock lock(mutex_);
  return idle_.size() == workers_.size();
}

}  // namespace ordeal
