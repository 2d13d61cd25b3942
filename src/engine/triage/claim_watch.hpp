#pragma once

#include <unordered_map>

#include "envelopes/envelope_book.hpp"
#include "judge/excuse_log.hpp"

namespace ordeal {

// Says which of the differences that passed as noise old has to be asked about.
//
// An envelope is learned from one story, and then meets others. It is checked the first time that it excuses something
// in a new circumstance, and whenever one side keeps giving a value that the other does not.
class ClaimWatch {
 public:
  struct Questions {
    bool about_envelopes = false;
    bool about_rates = false;  // new makes some choice more often than old, which a few runs may not show
    std::vector<NoiseClaim> uuids;
    size_t last_step = 0;  // of the story, that any of them is about

    bool is_empty() const { return !about_envelopes && uuids.empty(); }
  };

  // Takes in one story's claims. What it gives counts as asked from then on.
  Questions take(const std::vector<NoiseClaim>& claims, const EnvelopeBook& book);

 private:
  struct Record {
    std::set<std::string> circumstances;
    std::unordered_map<uint64_t, PerSide<size_t>> stories;  // in which each side gave each value
    size_t alarms = 0;
  };

  static bool is_lopsided(Record& record, const NoiseClaim& claim, Role role);

  std::map<std::string, Record> records_;
};

}  // namespace ordeal
