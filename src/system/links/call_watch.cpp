#include "links/call_watch.hpp"

#include "core/bytes.hpp"

namespace ordeal {
namespace {

constexpr size_t most_watched_calls = 200;

}  // namespace

size_t CallWatch::lane_of(const LinkConnection& connection) {
  if (held_on_ != nullptr) return lanes_[&connection] = 1 - leader_;
  if (!is_running_[0] || !is_running_[1]) return lanes_[&connection] = is_running_[1] ? 1 : 0;
  // The one that has no connection yet is the likelier to open one.
  const bool leader_has_one = std::ranges::any_of(lanes_, [&](const auto& entry) { return entry.second == leader_; });
  return lanes_.try_emplace(&connection, leader_has_one ? 1 - leader_ : leader_).first->second;
}

void CallWatch::add_line(size_t lane, std::string text, bool is_call) {
  if (!is_call || interleaving_.lines.size() < most_watched_calls)
    interleaving_.lines.push_back({lane, std::move(text), is_call});
}

bool CallWatch::meet(const std::string& link, const LinkProtocol& protocol, const LinkCall& call,
                     const LinkConnection& on) {
  const size_t lane = lane_of(on);
  const bool fits =
      hold_ && hold_->at.link == link && (hold_->at.match.empty() || protocol.matches(hold_->at.match, call));
  const bool is_its_turn = fits && hold_->at.after-- == 0;
  const bool is_of_reply = is_its_turn && std::exchange(hold_, std::nullopt)->is_of_reply;
  const MadeCall made{link, is_utf8(call.kind) ? call.kind : ""};
  if (is_its_turn && !is_of_reply) wait_for_release(on);

  add_line(lane, CallPoint{made.link, made.route}.describe(), true);
  std::vector<MadeCall>& calls = calls_.at(latest_lane_ = lane);
  if (calls.size() < most_watched_calls) calls.push_back(made);
  return is_of_reply;
}

void CallWatch::hold_reply(const LinkConnection& on) { wait_for_release(on); }

void CallWatch::wait_for_release(const LinkConnection& on) {
  if (is_released_) return;
  add_line(leader_, "is held", false);
  interleaving_.was_held = true;
  held_since_ = Clock::now();
  // The link ends this task if the service closes the connection.
  const std::unique_ptr<CallWatch, void (*)(CallWatch*)> forget(this,
                                                                [](CallWatch* watch) { watch->held_on_ = nullptr; });
  held_on_ = &on;
  changed.notify();
  released_.wait_until(no_deadline, [&] { return is_released_; });
}

bool CallWatch::is_hold_abandoned() const {
  return interleaving_.was_held && !is_released_ &&
         (held_on_ == nullptr || !is_running_.at(leader_) || held_on_->caller.has_hung_up());
}

void CallWatch::end(size_t lane, const std::string& outcome) {
  is_running_.at(lane) = false;
  add_line(lane, "ends: " + outcome, false);
  if (lane == leader_) hold_.reset();
  changed.notify();
}

void CallWatch::note_waiting(bool is_for_lock) {
  interleaving_.has_waited_unseen = !is_for_lock;
  add_line(1 - leader_, is_for_lock ? "waits for a lock" : "has not ended", false);
}

void CallWatch::release() {
  if (interleaving_.was_held) {
    interleaving_.held_for = Clock::now() - held_since_;
    interleaving_.was_abandoned = is_hold_abandoned();
    add_line(leader_, interleaving_.was_abandoned ? "has stopped waiting" : "goes on", false);
  }
  if (held_on_ != nullptr) lanes_[held_on_] = leader_;
  held_on_ = nullptr;
  is_released_ = true;
  released_.notify();
}

}  // namespace ordeal
