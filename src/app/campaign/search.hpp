#pragma once

#include "campaign/triage.hpp"
#include "search/generator.hpp"

namespace ordeal {

struct SearchSettings {
  uint64_t seed = 0;
  std::optional<size_t> stories;
  std::optional<Shard> shard;
  StorySettings story;
  bool feedback = true;  // without it, a story depends on its seed alone
  bool self = false;
  bool swap = false;
  std::function<bool(const Tally&)> has_seen_enough;
};

// The story with this number in a run, before it has any events.
Story story_header(const Plan& plan, const SearchSettings& settings, size_t index);

// A job that generates one story as it plays it.
Workers::Job generation_job(const Session& session, Story header, const StorySettings& settings,
                            const Knowledge& knowledge, PlayOptions options);

// Generates stories until the budget is spent, and hands every mismatch to triage.
void search(Session& session, Triage& triage, const Store* store, const SearchSettings& settings);

// Adds the doubts that keep a search which checked too little from passing.
void judge_search(Session& session, size_t stories_given_up);

}  // namespace ordeal
