// The held operation goes on when the other has ended, or cannot end before it. Going on too soon gives an order that
// is as legal as any, so it can only cost a race its chance to show.
//
// A database can be asked who waits for a lock. A lock inside the service cannot be seen, and silence may as well be a
// slow step. So there the other operation must have taken several times as long as ever before, with every thread
// asleep.

#include "side/interleaver.hpp"

namespace ordeal {

Interleaver::Interleaver(Stack& stack, const Overlap& overlap, std::array<Lane, 2> lanes)
    : stack_(stack), overlap_(overlap), lanes_(std::move(lanes)), watch_(std::make_shared<CallWatch>(overlap)) {}

void Interleaver::run_lane(size_t lane) {
  watch_->begin(lane);
  const Deadline began = Clock::now();
  const Reply& reply = result_.replies.at(lane) = lanes_.at(lane).perform();
  result_.took.at(lane) = Clock::now() - began;
  watch_->end(lane, reply.outcome.kind());
}

Overlapped Interleaver::run(Duration longest_hold) {
  using namespace std::chrono_literals;
  stack_.watch_with(watch_);
  Task leader([&] { run_lane(overlap_.leader); });
  // A task that throws tells nobody, hence the deadline.
  while ((overlap_.hold || overlap_.in_turn) && !leader.is_done() && watch_->held_connection() == nullptr)
    watch_->changed.wait(deadline_in(10ms));
  Task other([&] { run_lane(1 - overlap_.leader); });
  if (watch_->held_connection() != nullptr) let_other_run(other, longest_hold);
  watch_->release();
  leader.join();
  other.join();
  stack_.watch_with(nullptr);
  for (size_t lane = 0; lane < 2; ++lane) result_.replies.at(lane).own_calls = watch_->take_calls(lane);
  result_.interleaving = watch_->take_interleaving();
  return std::move(result_);
}

void Interleaver::let_other_run(const Task& other, Duration longest_hold) {
  using namespace std::chrono_literals;
  constexpr int times_the_usual = 3;
  constexpr Duration least_patience = 20ms;
  const Deadline began = Clock::now();
  // ordeal's own timeout for the held operation runs too.
  const Deadline deadline = began + std::min(longest_hold, stack_.own().program().timeout / 2);
  const std::optional<Duration> usual = lanes_.at(1 - overlap_.leader).usual_time;
  while (true) {
    watch_->changed.wait(deadline_in(std::clamp<Duration>((Clock::now() - began) / 8, 2ms, 10ms)));
    yield_turn();
    if (other.is_done() || watch_->is_hold_abandoned()) return;
    if (waits_for_lock()) return watch_->note_waiting(true);
    const bool is_overdue = usual && Clock::now() > began + least_patience + times_the_usual * *usual;
    if (Clock::now() >= deadline || (is_overdue && is_all_asleep())) return watch_->note_waiting(false);
  }
}

bool Interleaver::waits_for_lock() {
  return std::ranges::any_of(stack_.dependencies(), [&](Dependency& one) {
    return one.datastore && one.proxy.awaits_dependency(watch_->held_connection()) &&
           one.datastore->has_lock_wait(one.proxy.own_sessions());
  });
}

bool Interleaver::is_all_asleep() {
  const auto is_asleep = [](Service& service) { return service.process().family(true).has_slept_since(); };
  const auto is_at_work = [&](Dependency& one) {
    return one.proxy.awaits_dependency(watch_->held_connection()) &&
           (one.datastore || !one.service || !is_asleep(*one.service));
  };
  return std::ranges::none_of(stack_.dependencies(), is_at_work) && stack_.own().process().main() != nullptr &&
         is_asleep(stack_.own()) && is_loop_idle();
}

}  // namespace ordeal
