#include "envelopes/sites.hpp"

#include "compare/noise.hpp"
#include "compare/signature.hpp"
#include "compare/situation.hpp"

namespace ordeal {
namespace {

// The longest, and among those a usual one: a run in which a request was shed would differ from all others.
size_t choose_reference(std::span<const Sample> samples) {
  const auto rank = [](const Sample& sample) {
    const std::vector<Step>& steps = sample.recording.steps;
    const auto succeeded = [](const Step& step) { return step.observations.old_side.outcome.is_success(); };
    return std::tuple(steps.size(), sample.is_fresh, std::ranges::count_if(steps, succeeded),
                      std::ranges::count_if(steps, &Step::waited_out));
  };
  return static_cast<size_t>(std::ranges::max_element(samples, {}, rank) - samples.begin());
}

bool could_be_random_key(const std::string& key, const Lens& lens) {
  constexpr size_t shortest = 6;
  constexpr size_t shortest_without_digit = 12;
  return key.size() >= shortest && key.find_first_of(" <") == std::string::npos && !lens.is_supplied(key) &&
         !lens.plan().words.contains(key) &&
         (key.size() >= shortest_without_digit || key.find_first_of("0123456789") != std::string::npos);
}

// A key that is missing on each side of one object may be one key that is made up anew in every run.
void pair_missing_keys(std::vector<Deviation>& deviations, const Lens& lens) {
  std::map<Path, PerSide<std::vector<Deviation*>>> lone_keys;
  for (Deviation& one : deviations) {
    const auto* key = std::get_if<std::string>(&one.path.back());
    if (one.is_excused || key == nullptr || (one.values.old_side && one.values.new_side) ||
        !could_be_random_key(*key, lens))
      continue;
    lone_keys[{one.path.begin(), one.path.end() - 1}][one.values.old_side ? Role::old_side : Role::new_side].push_back(
        &one);
  }
  for (const auto& [object, keys] : lone_keys) {
    for (size_t at = 0; at < std::min(keys.old_side.size(), keys.new_side.size()); ++at) {
      const auto key_of = [&, &keys = keys](Role role) {
        return Json(std::get<std::string>(keys[role][at]->path.back()));
      };
      Deviation paired{
          .aspect = Envelope::Kind::keys, .values = {key_of(Role::old_side), key_of(Role::new_side)}, .path = object};
      *keys.old_side[at] = std::move(paired);
      keys.new_side[at]->path.clear();
    }
  }
  std::erase_if(deviations, [](const Deviation& one) { return one.path.empty(); });
}

std::string event_of_place(const Step& step, const Path& path) {
  return path.front() == PathStep("outcome") || path.front() == PathStep("effects") ? step.event.name : "";
}

}  // namespace

const std::optional<Json>& Site::value_in(Role role, size_t sample) const {
  const auto found = readings[role].find(sample);
  return found != readings[role].end() ? found->second.deviation.values.new_side : usual;
}

SiteTable::SiteTable(const Plan& plan, const Rules& rules, std::span<const Sample> samples)
    : plan_(plan), samples_(samples), reference_(choose_reference(samples)), lens_(plan, {}) {
  for (const Step& step : samples[reference_].recording.steps) lens_.supply(step.event.args);
  for (const Role role : both_roles) {
    covered_[role].resize(samples.size());
    for (size_t sample = 0; sample < samples.size(); ++sample) {
      if (role == Role::old_side || samples[sample].is_trial) add_run(rules, role, sample);
    }
  }
}

void SiteTable::add_run(const Rules& rules, Role role, size_t sample) {
  const Recording& reference = samples_[reference_].recording;
  const Recording& other = samples_[sample].recording;
  Comparer comparer(plan_, rules, reference.vars, {reference.masks.old_side, other.masks[role]});
  std::vector<bool>& covered = covered_[role][sample];
  for (const auto& [first, second] : steps_in_common(reference, other)) {
    std::vector<Deviation> deviations = comparer.deviations_between(*first, *second, role);
    covered.resize(first->position + 1);
    covered.back() = !comparer.lens().has_forked;
    // Until a fork has its envelope, what follows from it cannot be told from other noise.
    const auto is_new_fork = [](const Deviation& one) { return one.forks && !one.is_excused; };
    const bool is_over = std::ranges::any_of(deviations, is_new_fork);
    if (is_over) std::erase_if(deviations, std::not_fn(is_new_fork));
    pair_missing_keys(deviations, lens_);
    const Clocks clocks = clocks_between(*first, *second);
    for (Deviation& deviation : deviations) {
      const bool is_written = deviation.rule != nullptr && !deviation.rule->envelope;
      if (deviation.is_uuid || is_written) continue;
      if (deviation.forks && !deviation.is_after_fork) covered.back() = true;
      // That is a mismatch, which says nothing of how often new gives what old gives.
      if (role == Role::new_side && !deviation.is_excused && deviation.aspect == Envelope::Kind::kinds)
        covered.back() = false;
      const bool is_final = !may_be_on_its_way(plan_, *first, *second, deviation.path);
      add_reading(*first, role, sample, {std::move(deviation), clocks, is_final});
    }
    if (is_over) return;
  }
}

void SiteTable::add_reading(const Step& step, Role role, size_t sample, Reading reading) {
  Deviation& deviation = reading.deviation;
  // An object may have many random keys.
  const std::string part =
      deviation.aspect == Envelope::Kind::keys ? string_of(*deviation.values.old_side) : deviation.part;
  // A value that follows from a fork in one run may vary by itself in another.
  const bool follows = deviation.rule != nullptr && deviation.rule->envelope->kind == Envelope::Kind::consequence;
  const Envelope::Kind aspect = follows ? Envelope::Kind::consequence : deviation.aspect;
  const auto [entry, is_new] = index_.try_emplace({step.position, deviation.path, aspect, part}, sites_.size());
  if (is_new) {
    const bool is_state = deviation.path.front() == PathStep("state");
    sites_.push_back({place_of(step, deviation), step.position,
                      StepSituation(plan_, step, samples_[reference_].recording.vars).text(is_state),
                      deviation.values.old_side});
  }
  deviation.rule = nullptr;  // the table may outlive the rules
  sites_[entry->second].readings[role].emplace(sample, std::move(reading));
}

Place SiteTable::place_of(const Step& step, const Deviation& deviation) const {
  if (const Rule* rule = deviation.rule) {
    const std::vector<std::string>& events = rule->where.in;
    return {rule->where.text, events.empty() ? "" : step.event.name, rule->envelope->aspect(), rule->envelope->part};
  }
  // A short list of plain values is often a record, whose items mean different things.
  constexpr size_t longest_record = 8;
  const Path& path = deviation.path;
  const Json* holder = find_in_reference(step.position, {path.begin(), path.end() - 1});
  const bool is_record = holder != nullptr && holder->is_array() && holder->size() > 1 &&
                         holder->size() <= longest_record && deviation.aspect == Envelope::of_value;
  return {generalise_path(plan_, lens_, path, is_record), event_of_place(step, path), deviation.aspect, deviation.part};
}

Place SiteTable::place_of_list(const Site& site, const Path& list) const {
  return {generalise_path(plan_, lens_, list), site.place.event, Envelope::Kind::order, {}};
}

const Json* SiteTable::find_in_reference(size_t position, const Path& path) const {
  const std::vector<Step>& steps = samples_[reference_].recording.steps;
  const auto step = std::ranges::lower_bound(steps, position, {}, &Step::position);
  return step != steps.end() ? find_at(step->observations.old_side.value, path) : nullptr;
}

bool SiteTable::covers(Role role, size_t sample, size_t position) const {
  return position < covered_[role][sample].size() && covered_[role][sample][position];
}

}  // namespace ordeal
