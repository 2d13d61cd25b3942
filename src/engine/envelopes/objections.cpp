// Each of new's values may lie within an envelope, and new still be unlike old: it gives one code for ever, or shuffles
// a list where old sorts it. That shows only over many runs, in which both sides had the same chances.
//
// A limit does not make a finding. It makes a mismatch, which is then confirmed like any other.

#include "envelopes/objections.hpp"

#include <cmath>

#include "compare/times.hpp"
#include "compare/within.hpp"
#include "core/json_text.hpp"
#include "report/wording.hpp"

namespace ordeal {
namespace {

enum class Proof { none, suggested, given };

// Old is asked again before any mismatch is believed, and a situation is then let back in, so this one needs few runs.
constexpr size_t runs_to_shut_out_a_situation = 4;
// The other limits last. Equal programs do the same thing 14 times over about once in 16,000.
constexpr size_t runs_to_prove = 14;
// Every value is looked at after every few runs, so one that comes less often than that needs more.
constexpr double chance_that_is_no_chance = 1e-6;
// New may always make one of old's choices, so it takes long to be sure that old hardly ever makes that one.
constexpr size_t runs_to_prove_of_choice = 28;

bool are_equal(const std::optional<Json>& left, const std::optional<Json>& right) {
  return left && right ? same_value(*left, *right) : !left && !right;
}

// Of at least so many heads in so many tosses.
double chance_of_heads(size_t heads, size_t tosses) {
  double chance = 0;
  double term = std::pow(0.5, static_cast<double>(tosses));
  for (size_t tails = 0; tails <= tosses - heads; ++tails) {
    chance += term;
    term *= static_cast<double>(tosses - tails) / static_cast<double>(tails + 1);
  }
  return chance;
}

// The sites of one envelope, in the runs that count.
class Objector {
 public:
  Objector(const SiteTable& table, std::vector<size_t> trials, EnvelopeBook::Entry& entry)
      : table_(table), trials_(std::move(trials)), entry_(entry), kind_(entry.envelope->kind) {}

  Proof look_at(std::vector<const Site*> sites) {
    Envelope& limits = entry_.limits;
    std::erase_if(sites, [&](const Site* site) {
      return (limits.situations && !entry_.situations.contains(site->situation)) ||
             (site->usual && is_listed(limits.steady, *site->usual));
    });
    sites_ = std::move(sites);
    const bool has_values = kind_ <= Envelope::Kind::choice || kind_ == Envelope::Kind::kinds ||
                            kind_ == Envelope::Kind::keys || kind_ == Envelope::Kind::length;
    if (kind_ == Envelope::Kind::time) return look_for_less();
    const Proof steadiness = kind_ == Envelope::Kind::consequence ? Proof::none : look_for_steadiness();
    if (steadiness == Proof::given || !has_values) return steadiness;
    Proof proof = std::max({steadiness, look_for_habits(std::nullopt), look_for_less()});
    if (proof == Proof::given || !is_held_to_each_situation()) return proof;
    for (const std::string& situation : situations_of_sites()) proof = std::max(proof, look_for_habits(situation));
    return proof;
  }

 private:
  bool is_fresh() const { return table_.samples()[trials_.front()].is_fresh; }
  // A choice that old makes for one argument need not be one that it makes for another.
  bool is_held_to_each_situation() const {
    return entry_.situations.size() > 1 && (kind_ == Envelope::Kind::choice || kind_ == Envelope::Kind::kinds);
  }
  std::set<std::string> situations_of_sites() const {
    std::set<std::string> situations;
    for (const Site* site : sites_) situations.insert(site->situation);
    return situations;
  }
  bool has_both(const Site& site, size_t trial) const {
    const auto reading = site.readings.new_side.find(trial);
    return (reading == site.readings.new_side.end() || reading->second.deviation.is_excused) &&
           std::ranges::all_of(both_roles, [&](Role role) { return table_.covers(role, trial, site.position); });
  }

  // Old gives the same at some site in every run, and new mostly does not.
  Proof look_for_steadiness() {
    Proof proof = Proof::none;
    for (const Site* site : sites_) {
      const auto differs = [&](const auto& one) {
        return !are_equal(one.second.deviation.values.new_side, site->usual);
      };
      if (std::ranges::any_of(site->readings.old_side, differs)) continue;
      size_t runs = 0;
      size_t unlike = 0;
      for (const size_t trial : trials_) {
        if (!has_both(*site, trial)) continue;
        ++runs;
        const auto reading = site->readings.new_side.find(trial);
        // Lists of one length are told apart by their items, unless old's items vary.
        if (reading != site->readings.new_side.end() && (site->readings.old_side.empty() || differs(*reading)))
          ++unlike;
      }
      const bool is_known = entry_.situations.contains(site->situation);
      if (unlike < 2 || (is_known ? 4 * unlike < 3 * runs : 3 * unlike < runs)) continue;
      if (is_fresh() && !is_known && runs >= runs_to_shut_out_a_situation) {
        entry_.limits.situations.emplace();
        return Proof::given;
      }
      if (!site->usual) continue;
      if (is_fresh() && unlike >= runs_to_prove) {
        entry_.limits.steady.push_back(*site->usual);
        return Proof::given;
      }
      proof = Proof::suggested;
    }
    return proof;
  }

  // New gives one value again and again, which old gives far less often or never.
  Proof look_for_habits(const std::optional<std::string>& situation) {
    std::map<std::string, std::map<size_t, PerSide<size_t>>> counts;  // for each value, in each run
    for (const Site* site : sites_) {
      if (situation && *situation != site->situation) continue;
      for (const size_t trial : trials_) {
        for (const Role role : both_roles) {
          const std::optional<Json>& value = site->value_in(role, trial);
          if (value && has_both(*site, trial)) ++counts[to_text(*value)][trial][role];
        }
      }
    }
    Proof proof = Proof::none;
    for (const auto& [text, runs] : counts) {
      if (runs.size() < 2) continue;
      const Json value = parse_own_json(text).value();
      if (is_barred(value, situation)) continue;
      const Proof own = weigh_habit(value, runs);
      proof = std::max(proof, own);
      if (own == Proof::given) bar(value, situation);
    }
    return proof;
  }

  void bar(const Json& value, const std::optional<std::string>& situation) {
    if (!is_held_to_each_situation()) return entry_.limits.never.push_back(value);
    // Old may give it in some situation, so it is barred only in those that were looked at.
    for (const std::string& one : situation ? std::set{*situation} : situations_of_sites()) {
      if (!is_barred(value, one)) entry_.never_in[one].push_back(value);
    }
  }

  bool is_barred(const Json& value, const std::optional<std::string>& situation) const {
    const auto is_barred_at = [&](const Site* site) {
      const auto found = entry_.never_in.find(situation.value_or(site->situation));
      return found != entry_.never_in.end() && is_listed(found->second, value);
    };
    return is_listed(entry_.limits.never, value) || std::ranges::all_of(sites_, is_barred_at);
  }

  Proof weigh_habit(const Json& value, const std::map<size_t, PerSide<size_t>>& runs) const {
    PerSide<size_t> in_all;
    PerSide<size_t> runs_ahead;
    for (const auto& [trial, count] : runs) {
      for (const Role role : both_roles) {
        in_all[role] += count[role];
        if (count[role] > count[other_role(role)]) ++runs_ahead[role];
      }
    }
    const bool is_failure = kind_ == Envelope::Kind::kinds && !is_success_kind(string_of(value));
    const size_t times_as_often = is_failure ? 2 : 8;
    const size_t ahead = runs_ahead.new_side;
    const bool is_frequent = ahead == trials_.size() || (ahead >= 3 && (is_failure ? 8 : 3) * ahead >= trials_.size());
    // Until old has given it a few times, the ratio says little.
    constexpr size_t few = 2;
    const bool is_in_every_run = runs.size() == trials_.size() && runs_ahead.old_side == 0 && ahead > 0;
    if (is_in_every_run && in_all.old_side <= few && trials_.size() < runs_to_prove) return Proof::suggested;
    const bool is_lopsided = in_all.new_side >= times_as_often * in_all.old_side;
    if (!is_frequent || !is_lopsided || 4 * runs_ahead.old_side > ahead) return Proof::none;
    const bool is_choice = !is_failure && (kind_ == Envelope::Kind::choice || kind_ == Envelope::Kind::kinds);
    const bool is_proved = (ahead == trials_.size() && ahead >= runs_to_prove) ||
                           chance_of_heads(ahead, ahead + runs_ahead.old_side) <= chance_that_is_no_chance;
    if (!is_fresh() || !is_proved || (is_choice && trials_.size() < runs_to_prove_of_choice)) return Proof::suggested;
    return Proof::given;
  }

  std::optional<double> size_of(const std::optional<Json>& value) const {
    if (!value || (kind_ != Envelope::Kind::time && kind_ != Envelope::Kind::number && kind_ != Envelope::Kind::length))
      return std::nullopt;
    if (kind_ != Envelope::Kind::time) return as_number(*value);
    const auto time = read_time(*value);
    return time ? std::optional(static_cast<double>(time->used_decimals)) : std::nullopt;
  }

  // New's number is always of a lower magnitude than old's usual one, or its time of a lower precision.
  Proof look_for_less() {
    PerSide<std::vector<double>> sizes;
    for (const Site* site : sites_) {
      for (const size_t trial : trials_) {
        if (!has_both(*site, trial) || !site->readings.new_side.contains(trial)) continue;
        for (const Role role : both_roles) {
          if (const auto size = size_of(site->value_in(role, trial))) sizes[role].push_back(*size);
        }
      }
    }
    if (entry_.limits.above || std::min(sizes.old_side.size(), sizes.new_side.size()) < trials_.size())
      return Proof::none;
    std::ranges::sort(sizes.old_side);
    const double usual = sizes.old_side[sizes.old_side.size() / 2];
    constexpr double order_of_magnitude = 10;
    const double bound = kind_ == Envelope::Kind::time ? usual - 2 : usual / order_of_magnitude;
    const auto [least, most] = std::ranges::minmax(sizes.new_side);
    if (usual <= 0 || least < 0 || most > bound) return Proof::none;
    if (!is_fresh() || trials_.size() < runs_to_prove) return Proof::suggested;
    entry_.limits.above = bound;
    return Proof::given;
  }

  const SiteTable& table_;
  std::vector<size_t> trials_;
  EnvelopeBook::Entry& entry_;
  Envelope::Kind kind_;
  std::vector<const Site*> sites_;
};

}  // namespace

std::vector<Place> raise_objections(const SiteTable& table, EnvelopeBook& book) {
  // What a process draws once at its start is steady for as long as it is used again, so only fresh ones prove
  // anything.
  std::vector<size_t> fresh;
  std::vector<size_t> used;
  for (size_t at = 0; at < table.samples().size(); ++at) {
    if (table.samples()[at].is_trial) (table.samples()[at].is_fresh ? fresh : used).push_back(at);
  }
  const std::vector<size_t>& trials = fresh.empty() ? used : fresh;
  std::map<std::string, std::vector<const Site*>> sites_by_place;
  for (const Site& site : table.sites()) {
    if (trials.size() > 1 && book.find(site.place.name()) != nullptr)
      sites_by_place[site.place.name()].push_back(&site);
  }
  std::vector<Place> in_doubt;
  for (auto& [name, sites] : sites_by_place) {
    const Place& place = sites.front()->place;
    if (Objector(table, trials, book.entry(place)).look_at(sites) == Proof::suggested) in_doubt.push_back(place);
  }
  return in_doubt;
}

}  // namespace ordeal
