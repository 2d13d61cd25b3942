#pragma once

#include "core/observation.hpp"
#include "links/protocol.hpp"

namespace ordeal {

// The calls that one event causes on one link.
class Recorder {
 public:
  Recorder(const Link& link, const LinkProtocol& protocol) : link_(link), protocol_(protocol) {}

  // The service's calls count only from `start` to `finish`, so that those of probes and wipes are left out. A worker
  // is never probed, so all of its calls count.
  void start() { is_on_ = true; }
  bool is_on() const { return is_on_; }
  // Whether a call has come since the last `finish`, and was not recorded.
  bool has_missed_calls() const { return has_missed_calls_; }
  void finish(Observation& observation);
  // What `finish` would give now.
  void peek(Observation& observation) const;

  // Whether the link's `except` names it.
  bool leaves_out(const LinkCall& call) const;
  void record(const LinkCall& call, const Origin& origin, bool was_delivered);
  // For the search alone: the side tried the link, though no call could be read.
  void note_attempt(const std::string& kind);

  size_t size() const { return entries_.size(); }
  // The calls from `first` on, and those from `second` on, answered one request each. A call that is among both is
  // forgotten, and so is every other that differs from it only where those two differ from each other.
  void forget_repeated_calls(size_t first, size_t second);

 private:
  struct Entry {
    std::string text;
    std::string kind;
    CallRecord record;
    size_t worker = 0;
  };

  void write(std::vector<Entry> entries, Observation& observation) const;

  const Link& link_;
  const LinkProtocol& protocol_;
  bool is_on_ = false;
  bool has_missed_calls_ = false;
  std::vector<Entry> entries_;
  size_t bytes_ = 0;
  size_t calls_past_limit_ = 0;
  std::vector<std::string> kinds_;
};

}  // namespace ordeal
