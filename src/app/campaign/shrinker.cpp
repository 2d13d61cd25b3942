#include "campaign/shrinker.hpp"

#include <fmt/format.h>

#include <cmath>

#include "report/wording.hpp"
#include "side/real_stage.hpp"

namespace ordeal {
namespace {

Verdict verdict_of(const Trace& trace) {
  constexpr size_t most_numbers = 6;
  Verdict verdict{.played = trace.story.events.size()};
  if (trace.mismatches.empty()) return verdict;
  verdict.mismatch = trace.mismatches.front();
  for (size_t at = 0; at < trace.experiences.size(); ++at) {
    if (trace.experiences[at].skipped) verdict.skipped.push_back(at);
  }
  for (const auto& [key, value] :
       trace.experiences.empty() ? std::vector<Experience::Sighting>() : trace.experiences.back().sightings) {
    if (value.is_number() && verdict.numbers.size() < most_numbers && std::ranges::count(verdict.numbers, value) == 0)
      verdict.numbers.push_back(value);
  }
  return verdict;
}

// Enough that a candidate which shows the mismatch as often as the story did is lost one time in 200. A shorter
// story has fewer chances to show it, so the rate is never taken to be above a third.
size_t tries_for(const Judgement& judgement) {
  if (!judgement.is_flaky()) return 1;
  const double rate =
      std::min(static_cast<double>(judgement.reproduced) / static_cast<double>(judgement.attempted), 1.0 / 3);
  return std::min<size_t>(static_cast<size_t>(std::ceil(std::log(0.005) / std::log(1 - rate))), 40);
}

}  // namespace

Shrinker::Shrinker(Session& session, const Judgement& confirmed, bool fresh)
    : session_(session),
      story_(confirmed.trace.story),
      first_verdict_(verdict_of(confirmed.trace)),
      options_(session.options()),
      fresh_(fresh),
      tries_(tries_for(confirmed)),
      trials_([this](const std::vector<Events>& candidates) { return replay(candidates); },
              std::min<size_t>(session.run.pace.jobs(), 8)) {
  // Were a known finding with this signature excused, shrinking would stop just short of it, and report it again.
  auto others = std::make_shared<std::vector<KnownDifference>>(*options_.known);
  std::erase_if(*others, [&](const KnownDifference& known) { return known.signature == confirmed.mismatch.signature; });
  options_.known = std::move(others);
  options_.with_interface = false;
  options_.learn_from = true;
  // A story written by hand may break a `when` itself, and then its parts may too.
  options_.strict = session.plan().has_conditions;
  if (!options_.strict) return;
  options_.strict =
      !session.run.collect_one(session.start(story_, options_, fresh), [&] { return session.run.is_out_of_time(); })
           .broke_precondition;
}

std::vector<Verdict> Shrinker::replay(const std::vector<Events>& candidates) {
  Run& run = session_.run;
  std::vector<Verdict> verdicts(candidates.size());
  std::vector<bool> settled(candidates.size());
  for (size_t round = 0; round < tries_; ++round) {
    if (run.is_out_of_time()) return {};
    std::vector<std::future<Trace>> futures;
    std::vector<size_t> places;
    for (size_t at = 0; at < candidates.size(); ++at) {
      if (settled[at]) continue;
      places.push_back(at);
      futures.push_back(session_.start(story_.with_events(candidates[at]), options_, fresh_));
    }
    replays_ += futures.size();
    const std::vector<Trace> traces = run.collect(std::move(futures), [&] { return run.is_out_of_time(); });
    for (size_t at = 0; at < traces.size(); ++at) {
      if (traces[at].cut_short) return {};
      verdicts[places[at]] = verdict_of(traces[at]);
      const Mismatch* mismatch = traces[at].first_mismatch();
      settled[places[at]] = traces[at].broke_precondition ||
                            (mismatch != nullptr && mismatch->signature == first_verdict_.mismatch->signature);
    }
  }
  return verdicts;
}

Shrunk Shrinker::shrink(const ShrinkSettings& settings) {
  ShrinkSettings watched = settings;
  watched.on_better = [&](const Events& events) {
    session_.run.say(
        fmt::format("shrinking: {} after {}", count_of(events.size(), "event"), count_of(replays_, "replay")));
    if (settings.on_better) settings.on_better(events);
  };
  // Every failing candidate of a flaky story costs many replays.
  watched.thorough = settings.thorough && tries_ == 1;
  return shrink_story(session_.plan(), trials_, story_.events, first_verdict_, watched);
}

std::optional<Shrunk> Shrinker::neighbour_of(const Shrunk& shrunk) {
  return tries_ == 1 ? find_shorter_neighbour(session_.plan(), trials_, shrunk) : std::nullopt;
}

Sequel sequel_to_shrink(const Session& session, const Judgement& start, const Judgement& last, bool was_fresh) {
  const bool has_time = !session.run.is_out_of_time();
  if (last.kind == Judgement::Kind::cut_short) return Sequel::keep;
  if (last.kind == Judgement::Kind::reproduced && last.mismatch.signature == start.mismatch.signature)
    return has_time && last.is_flaky() && !start.is_flaky() ? Sequel::shrink_as_flaky : Sequel::keep;
  const bool suspects_wipe =
      !was_fresh && last.kind != Judgement::Kind::noise && session.plan().can_reuse_processes(start.trace.story);
  return has_time && suspects_wipe ? Sequel::shrink_on_fresh : Sequel::keep_unshrunk;
}

}  // namespace ordeal
