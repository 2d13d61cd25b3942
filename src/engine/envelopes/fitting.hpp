#pragma once

#include <set>

#include "envelopes/sites.hpp"

namespace ordeal {

// All that old has said at one place, as far as it varied there. Adding a run twice changes nothing.
class OldValues {
 public:
  explicit OldValues(Place place) : place_(std::move(place)) {}

  void add(const std::optional<Json>& value, size_t run, bool is_outlier);
  // Two runs at one site. It shows how far apart they can be, and whether they follow the clock.
  void add_pair(const Reading& reading);
  void stop_pairing() { may_be_paired_ = false; }

  // The narrowest envelope that holds them all, with a margin. Empty if no kind of envelope does.
  std::optional<Envelope> fit() const;
  // Whether more runs could well show that it is a choice among a few values, or add to that choice.
  bool is_unsure() const;

 private:
  struct Seen {
    std::optional<Json> value;
    std::set<size_t> runs;
  };
  using Values = std::vector<Json>;

  std::optional<Envelope> fit_value() const;
  std::optional<Envelope> fit_time(const Values& values) const;
  Envelope fit_amount(Envelope::Kind kind, const Values& values) const;
  Envelope fit_token(Envelope::Kind kind, const Values& values) const;
  Values all_values() const;
  size_t values_seen_once() const;
  bool has_rare_value() const;

  Place place_;
  std::map<std::string, Seen> seen_;
  std::set<size_t> runs_;
  double widest_gap_ = 0;
  std::optional<Range> offsets_;  // of times, from their now
  double widest_drift_ = 0;       // between two times, past what their clocks explain
  Json items_ = Json::array();
  bool is_chosen_from_story_ = false;
  bool may_be_paired_ = true;
};

// Whether two values are plainly a clock's or a random token's, which no leak between stories could look like.
bool is_plainly_noise(const ValuePair& values);

}  // namespace ordeal
