#pragma once

#include "envelopes/fitting.hpp"

namespace ordeal {

// What a run has learned of where old varies, and how.
class EnvelopeBook {
 public:
  struct Entry {
    Place place;
    OldValues values{place};
    std::optional<Envelope> envelope;  // without its limits
    std::set<std::string> situations;  // in which old was seen to vary here
    // What the sides were seen not to share. Once `situations` is set in it, it stands for those above.
    Envelope limits;
    std::map<std::string, Json> never_in;  // for each situation
    std::set<std::string> shuffled_keys;   // of a list's items: those that old was seen not to sort by
    bool is_recalled = false;              // an earlier run had learned the same, so it needs no more runs
  };

  Entry& entry(const Place& place) { return entries_.try_emplace(place.name(), Entry{place}).first->second; }
  const Entry* find(const std::string& name) const;
  // Fits the entry's envelope to its values.
  void refit(Entry& entry) const;
  // A UUID that a side has not made up.
  void add_constant(const std::string& at, const std::string& uuid) { constants_.try_emplace(uuid, at); }

  // As a plan would write them. Learning looks at old alone, and takes them without their limits.
  enum class Limits { with, without };
  Json rules(Limits limits) const;

  // Those of an earlier run. None of them excuses anything until old has varied at its place again, and within it.
  void recall(const Rules& stored);
  bool recalls(const Place& place) const { return stored_.contains(place.name()); }
  // The rules for the next run.
  Json rules_to_keep() const;

  size_t next_sample_id() { return ++samples_; }

 private:
  std::map<std::string, Entry> entries_;
  std::map<std::string, Rule> stored_;
  std::map<std::string, std::string> constants_;  // and where each was seen
  size_t samples_ = 0;
};

Json envelope_rule(const Place& place, const Envelope& envelope);

}  // namespace ordeal
