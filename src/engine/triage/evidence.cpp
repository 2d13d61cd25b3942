#include "triage/evidence.hpp"

#include "compare/noise.hpp"
#include "report/wording.hpp"

namespace ordeal {
namespace {

bool begins_with_mismatch(const Trace& trace, const Mismatch& mismatch, bool with_values) {
  const Mismatch* first = trace.first_mismatch();
  return first != nullptr && first->same_place(mismatch) && (!with_values || first->same_values(mismatch));
}

}  // namespace

void Attempts::add(Trace trace) {
  traces_.push_back(std::move(trace));
  std::tuple<bool, bool, size_t> best;
  for (const Trace& one : traces_) {
    const Mismatch* seen = one.first_mismatch();
    if (seen == nullptr) continue;
    const bool is_suspect = suspect_ && seen->signature == suspect_->signature;
    const std::tuple rank(is_suspect, is_suspect && seen->step == suspect_->step, count(*seen, true));
    if (rank <= best) continue;
    best = rank;
    shown_ = *seen;
    // Nothing can outrank it, and many attempts would otherwise take cubic time.
    if (std::get<2>(rank) == traces_.size()) break;
  }
}

size_t Attempts::count(const Mismatch& mismatch, bool with_values) const {
  return static_cast<size_t>(std::ranges::count_if(
      traces_, [&](const Trace& trace) { return begins_with_mismatch(trace, mismatch, with_values); }));
}

bool Attempts::varies() const {
  if (!shown_ || count(*shown_, false) < size() || count(*shown_, true) == size()) return false;
  return count(*shown_, true) == 1 || !shown_->differs_in_value_only();
}

bool Attempts::shows(const Trace& trace, const Mismatch& mismatch) const {
  return begins_with_mismatch(trace, mismatch, minds_values());
}

std::map<std::string, size_t> Attempts::others() const {
  constexpr size_t longest_value = 60;
  std::map<std::string, size_t> others;
  for (const Trace& trace : traces_) {
    if (shown_ && shows(trace, *shown_)) continue;
    const Mismatch* other = trace.first_mismatch();
    ++others[other != nullptr ? describe_mismatch(*other, longest_value) : "no mismatch"];
  }
  return others;
}

Trace Attempts::take_best() {
  const auto best = std::ranges::find_if(traces_, [&](const Trace& trace) { return shown_ && shows(trace, *shown_); });
  return std::move(best != traces_.end() ? *best : traces_.front());
}

bool OldVariation::add(const Recording& recording) {
  if (recording.steps.empty()) return false;
  ++runs_;
  const size_t before = places_.size();
  // An attempt ends at its mismatch, so runs are held against the one that went furthest.
  if (longest_) std::ranges::move(find_variations(plan_, *rules_, *longest_, recording), std::back_inserter(places_));
  if (!longest_ || recording.steps.size() > longest_->steps.size()) longest_ = recording;
  return places_.size() > before;
}

bool OldVariation::varies_like(const Mismatch& mismatch) const {
  return std::ranges::any_of(places_, [&](const Mismatch& place) {
    return place.general_path == mismatch.general_path && place.signature.event() == mismatch.signature.event();
  });
}

bool OldVariation::explains(const Mismatch& mismatch, bool is_steady) const {
  return std::ranges::any_of(places_, [&](const Mismatch& place) {
    const bool is_like_it = place.position == mismatch.position && place.general_path == mismatch.general_path &&
                            place.differs_in_value_only() == mismatch.differs_in_value_only();
    return variation_explains(place, mismatch) || (is_like_it && !is_steady);
  });
}

bool OldVariation::lies_inside(const Mismatch& mismatch) const {
  return std::ranges::any_of(places_, [&](const Mismatch& place) {
    return place.position == mismatch.position && starts_with(place.path, mismatch.path);
  });
}

}  // namespace ordeal
