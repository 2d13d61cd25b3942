#pragma once

#include <condition_variable>
#include <deque>
#include <future>
#include <list>
#include <thread>

#include "replay/trace.hpp"
#include "side/prepared.hpp"

namespace ordeal {

// The threads that run stories. Each has its own loop and its own processes.
class Workers {
 public:
  struct Job {
    std::shared_ptr<const Plan> plan;
    bool fresh = true;  // else wiped processes will do
    std::function<Trace(Stage&)> work;
    bool alone = false;  // it confirms or times, so no process is started ahead for it, or during it
    bool real_time = false;
  };

  explicit Workers(size_t most) : most_(most) {}
  Workers(const Workers&) = delete;
  Workers& operator=(const Workers&) = delete;
  ~Workers();

  // An aborted job gives an empty trace that is `cut_short`.
  std::future<Trace> start(Job job);
  // Its trace; or it throws what the job threw.
  static Trace take(std::future<Trace>& future);
  // For before the first job.
  void limit_to(size_t most) { most_ = most; }
  // Ends every job that is running or waiting, at its next wait.
  void abort_all();
  // Waits until another job has ended, or for so long. `seen` counts the jobs that the caller knows have.
  void wait_for_news(size_t& seen, Duration longest);
  bool is_idle();
  // What the sides could not do of what was asked, each once.
  std::set<std::string> take_remarks();

 private:
  struct Queued {
    Job job;
    std::promise<Trace> promise;
  };
  struct Worker {
    std::atomic<bool> aborted = false;
    std::condition_variable woken;
    std::optional<Queued> given;
    std::thread thread;
    bool overlaps = false;
  };

  void serve(Worker& worker);

  size_t most_;
  PreparedFolders prepared_;
  std::set<std::string> remarks_;
  std::mutex mutex_;
  std::condition_variable news_;
  std::deque<Queued> queue_;
  std::list<Worker> workers_;
  std::vector<Worker*> idle_;  // the latest is used first: its processes are the warmest
  size_t ended_ = 0;
  bool closing_ = false;
};

}  // namespace ordeal
