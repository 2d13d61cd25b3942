#pragma once

#include <map>
#include <span>

#include "compare/comparer.hpp"

namespace ordeal {

// One run of a story, as evidence.
struct Sample {
  size_t id = 0;  // no other run of this command has it
  Recording recording;
  // What varies on wiped processes may just be what the wipe has left behind.
  bool is_fresh = true;
  // Both sides played the whole story, whatever differed, so that their counts can be compared.
  bool is_trial = false;
};

// What one envelope is about.
struct Place {
  std::string at;
  std::string event;  // empty for every event
  Envelope::Kind aspect = Envelope::of_value;
  std::string part;

  std::string name() const { return envelope_name(at, event, aspect, part); }
  Place with_aspect(Envelope::Kind other) const { return {at, event, other, {}}; }
};

// How one run differs from the reference at one site.
struct Reading {
  Deviation deviation;
  Clocks clocks;
  bool is_final = true;  // as opposed to a value that may still have been on its way
};

// One value of one step, at which some run differs from the reference.
struct Site {
  Place place;
  size_t position = 0;
  std::string situation;
  std::optional<Json> usual;                    // the reference's
  PerSide<std::map<size_t, Reading>> readings;  // by the index of the sample; one that is missing gave `usual`

  const std::optional<Json>& value_in(Role role, size_t sample) const;
};

// Runs of one story side by side. Old's side of one run is the reference, and every side of every run is held against
// it.
class SiteTable {
 public:
  SiteTable(const Plan& plan, const Rules& rules, std::span<const Sample> samples);

  const std::vector<Site>& sites() const { return sites_; }
  std::span<const Sample> samples() const { return samples_; }
  size_t reference() const { return reference_; }
  // Whether that side of that run played the step, and went the reference's way until then.
  bool covers(Role role, size_t sample, size_t position) const;
  // The place of the list that the first so many steps of the site's path lead to.
  Place place_of_list(const Site& site, const Path& list) const;
  const Json* find_in_reference(size_t position, const Path& path) const;

 private:
  void add_run(const Rules& rules, Role role, size_t sample);
  void add_reading(const Step& step, Role role, size_t sample, Reading reading);
  Place place_of(const Step& step, const Deviation& deviation) const;

  const Plan& plan_;
  std::span<const Sample> samples_;
  size_t reference_;
  Lens lens_;  // knows what the story has supplied
  std::vector<Site> sites_;
  std::map<std::tuple<size_t, Path, Envelope::Kind, std::string>, size_t> index_;
  PerSide<std::vector<std::vector<bool>>> covered_;
};

}  // namespace ordeal
