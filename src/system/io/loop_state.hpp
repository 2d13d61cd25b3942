#pragma once

#include <boost/asio/io_context.hpp>
#include <boost/asio/steady_timer.hpp>
#include <boost/context/stack_context.hpp>
#include <deque>

#include "io/loop.hpp"

namespace ordeal {

struct Loop::State {
  boost::asio::io_context io{1};
  // One timer serves every deadline, so that a wait which ends in time costs no system call for it.
  boost::asio::steady_timer timer{io};
  Deadline timer_due = no_deadline;
  std::vector<Signal::Waiter*> timed;

  std::deque<Task::Fiber*> ready;
  Task::Fiber* running = nullptr;  // null on the thread's own stack
  bool own_stack_has_news = false;
  uint64_t notifications = 0;
  std::vector<boost::context::stack_context> spare_stacks;
  const std::atomic<bool>* abort = nullptr;

  static State& current();
};

}  // namespace ordeal
