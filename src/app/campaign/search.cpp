#include "campaign/search.hpp"

#include <fmt/format.h>

#include "core/bytes.hpp"
#include "core/json_text.hpp"
#include "disk/filter.hpp"
#include "report/summary.hpp"
#include "report/wording.hpp"

namespace ordeal {
namespace {

using namespace std::chrono_literals;

class Search {
 public:
  Search(Session& session, Triage& triage, const Store* store, const SearchSettings& settings)
      : session_(session),
        run_(session.run),
        triage_(triage),
        store_(store),
        settings_(settings),
        next_index_(settings.shard ? settings.shard->index : 0) {}
  Search(const Search&) = delete;
  Search& operator=(const Search&) = delete;
  // The stories in flight read this object.
  ~Search() {
    run_.workers.abort_all();
    for (const auto& story : in_flight_) {
      if (story.valid()) story.wait();
    }
  }

  void run() {
    if (store_ != nullptr && settings_.feedback) store_->load_corpus(knowledge_);
    triage_.review_earlier(story_header(session_.plan(), settings_, 0));
    run_.pace.resume();
    std::optional<Deadline> give_up_at;
    for (size_t seen = 0; start_more() || !in_flight_.empty();
         run_.workers.wait_for_news(seen, in_flight_.empty() ? 0ms : 50ms)) {
      take_finished();
      if (wants_more()) start_more();
      if (must_stop()) {
        // A story ends at its next event, and one that is stuck in a wait is not waited for.
        stop_ = true;
        give_up_at = give_up_at.value_or(deadline_in(triage_.has_enough() ? 0ms : 300ms));
        if (Clock::now() >= *give_up_at) run_.workers.abort_all();
      }
      run_.pace.adapt();
      keep_up_appearances();
    }
    if (store_ != nullptr && settings_.feedback) store_->save_corpus(knowledge_);
    if (failed_starts_ > 0) {
      const std::string text =
          fmt::format("in {}, {}", count_of(failed_starts_, "story", "stories"), last_start_failure_);
      failed_starts_ * 10 >= run_.result.tally.stories ? run_.doubt(text) : run_.result.notes.push_back(text);
    }
    note_early_ends();
  }

 private:
  struct InFlight : std::future<Trace> {
    size_t index = 0;
    size_t rules = 0;  // how many had been learned when it began
  };

  bool must_stop() const {
    return run_.is_out_of_time() || triage_.has_enough() ||
           (settings_.has_seen_enough && settings_.has_seen_enough(run_.result.tally));
  }
  bool wants_more() const { return !must_stop() && (!settings_.stories || next_index_ < *settings_.stories); }

  bool start_more() {
    const size_t before = in_flight_.size();
    const size_t stride = settings_.shard ? settings_.shard->count : 1;
    for (; in_flight_.size() < run_.pace.jobs() && wants_more(); next_index_ += stride) start(next_index_);
    return in_flight_.size() > before;
  }

  void start(size_t index) {
    PlayOptions options = session_.options();
    options.learn_from = true;
    options.stop = &stop_;
    // Each world gets its interface compared once.
    const size_t turn = index / (settings_.shard ? settings_.shard->count : 1);
    options.with_interface =
        !triage_.interface_is_settled() &&
        (turn < session_.plan().worlds.size() || !run_.result.tally.checked.contains(Contract::interface));
    in_flight_.push_back({run_.workers.start(generation_job(session_, story_header(session_.plan(), settings_, index),
                                                            settings_.story, knowledge_, std::move(options))),
                          index, session_.rules().size()});
  }

  void take_finished() {
    std::vector<std::tuple<Trace, Progress, size_t>> suspicious;
    for (auto story = in_flight_.begin(); story != in_flight_.end();) {
      if (story->wait_for(0s) != std::future_status::ready) {
        ++story;
        continue;
      }
      Trace trace = Workers::take(*story);
      const size_t rules = story->rules;
      story = in_flight_.erase(story);
      if (!count(trace) || (trace.mismatches.empty() && trace.interface_mismatches.empty())) continue;
      const Tally& tally = run_.result.tally;
      const Progress found_after{run_.seconds() - to_seconds(Clock::now() - trace.recording.ended), tally.stories,
                                 tally.events};
      suspicious.emplace_back(std::move(trace), found_after, rules);
    }
    for (auto& [trace, found_after, rules] : suspicious) {
      // What it saw may be noise that has been learned since it began.
      if (rules != session_.rules().size()) trace = play_again(trace);
      if (!trace.interface_mismatches.empty()) triage_.take_interface(trace, found_after);
      if (!trace.mismatches.empty()) triage_.take(trace, found_after);
    }
    if (!suspicious.empty()) run_.pace.resume();
  }

  Trace play_again(const Trace& trace) {
    PlayOptions options = session_.options();
    options.with_interface = !trace.interface_mismatches.empty();
    return run_.collect_one(session_.start(trace.playable_story(), options, run_.settings.fresh),
                            [&] { return run_.is_interrupted(run_.patience); });
  }

  bool count(const Trace& trace) {
    constexpr size_t most_failures_in_a_row = 5;
    if (trace.start_failure) {
      last_start_failure_ = trace.start_failure->describe();
      ++failed_starts_;
      run_.pace.back_off();
      if (!session_.has_started || ++failures_in_a_row_ == most_failures_in_a_row)
        throw NeverStarted(last_start_failure_);
      return false;
    }
    if (trace.tally.stories == 0) return false;
    session_.has_started = true;
    failures_in_a_row_ = 0;
    run_.result.tally.add(trace.tally);
    session_.count_excuses(trace.excused);
    if (trace.state_forked && trace.mismatches.empty()) ++parted_stories_;
    if (settings_.feedback)
      knowledge_.learn(trace.story.events, trace.circumstances, trace.experiences, trace.state_forked);
    auto& notes = run_.result.notes;
    if (trace.mismatches.empty() && !trace.crash_note.empty() && std::ranges::count(notes, trace.crash_note) == 0)
      notes.push_back(trace.crash_note);
    const bool ran_its_course =
        trace.mismatches.empty() && !trace.state_forked && !trace.cut_short && !trace.ended_by_crash;
    if (session_.plan().until && ran_its_course && !trace.met_until) report_endless(trace);
    return true;
  }

  // Otherwise a run in which no story got past its first write would look like a thorough one.
  void note_early_ends() {
    const size_t stories = run_.result.tally.stories;
    if (2 * parted_stories_ <= stories) return;
    run_.result.notes.push_back(
        fmt::format("{} of {} ended where a known or accepted difference left the sides in different states, so what "
                    "comes after it was not searched. A rule in `compare`, such as `alias` for ids, lets them go on",
                    parted_stories_, count_of(stories, "story", "stories")));
  }

  void report_endless(const Trace& trace) {
    if (std::exchange(saw_endless_story_, true)) return;
    const std::string file =
        store_ != nullptr ? ": " + store_->save(Store::Shelf::unconfirmed, "endless", trace.story) : "";
    run_.doubt(fmt::format("a story had not met `story.until` after {} (story seed {}, vars {}){}",
                           count_of(trace.story.events.size(), "event"), trace.story.seed,
                           to_text(apply_masks(trace.story.vars, session_.plan().secrets)), file));
  }

  void keep_up_appearances() {
    const Deadline now = Clock::now();
    if (now >= next_progress_) {
      next_progress_ = now + 100ms;
      const Result& result = run_.result;
      run_.say(fmt::format("{:.0f} s, {}, {}, {}, {}", run_.seconds(),
                           count_of(result.tally.stories, "story", "stories"), count_of(result.tally.events, "event"),
                           count_of(result.findings.size(), "finding"), count_of(run_.pace.jobs(), "job")));
    }
    if (now < next_checkpoint_) return;
    next_checkpoint_ = now + 20s;
    triage_.checkpoint();
    if (store_ != nullptr && settings_.feedback && !knowledge_.corpus().empty()) store_->save_corpus(knowledge_);
  }

  Session& session_;
  Run& run_;
  Triage& triage_;
  const Store* store_;
  const SearchSettings& settings_;
  Knowledge knowledge_;
  std::atomic<bool> stop_ = false;
  std::list<InFlight> in_flight_;
  size_t next_index_;
  size_t failed_starts_ = 0;
  size_t parted_stories_ = 0;
  size_t failures_in_a_row_ = 0;
  std::string last_start_failure_;
  bool saw_endless_story_ = false;
  Deadline next_progress_;
  Deadline next_checkpoint_ = deadline_in(2s);
};

}  // namespace

Story story_header(const Plan& plan, const SearchSettings& settings, size_t index) {
  // Under 2^31, so that any service can take {{seed}} as a number.
  Story story{.seed = 1 + mix(mix(settings.seed, 0x5EED), index) % 0x7FFFFFFEU,
              .vars = plan.overrides,
              .self = settings.self,
              .swap = settings.swap};
  if (plan.has_clock()) story.now = std::chrono::floor<std::chrono::seconds>(WallTime::clock::now());
  // Divided by the number of shards as well, so that no shard is stuck with one world.
  const size_t shards = settings.shard ? settings.shard->count : 1;
  story.vars.update(plan.worlds[(index / shards + index % shards) % plan.worlds.size()]);
  return story;
}

Workers::Job generation_job(const Session& session, Story header, const StorySettings& settings,
                            const Knowledge& knowledge, PlayOptions options) {
  return {session.shared_plan(), session.run.settings.fresh,
          [&plan = session.plan(), header = std::move(header), settings, &knowledge,
           options = std::move(options)](Stage& stage) {
            Generator generator(plan, settings, knowledge, header.seed);
            return play_new_story(plan, stage, generator, header, options);
          }};
}

void search(Session& session, Triage& triage, const Store* store, const SearchSettings& settings) {
  const Plan& plan = session.plan();
  Tally& tally = session.run.result.tally;
  for (const Operation& operation : plan.operations) {
    if (operation.weight > 0) tally.operations[operation.name];
  }
  SearchSettings possible = settings;
  for (const Fault& fault : plan.faults) {
    if (fault.weight == 0 || !settings.story.faults) continue;
    tally.faults[fault.name];
    if (!fault.kind->on_disk || why_no_disk_faults().empty()) continue;
    session.run.doubt(why_no_disk_faults());
    possible.story.disk_faults = false;
  }
  for (const auto& goal : plan.cover) tally.goals[goal.first];
  Search(session, triage, store, possible).run();
}

void judge_search(Session& session, size_t stories_given_up) {
  Run& run = session.run;
  const Tally& tally = run.result.tally;
  if (!run.result.findings.empty()) return;
  const auto with_sample = [](std::string text, const Json& sample) {
    return sample.is_null() ? text : fmt::format("{}; it gave {}", text, first_characters(describe_value(sample), 300));
  };
  if (tally.stories == 0) return run.doubt("no story ran to its end");
  if (std::ranges::none_of(tally.operations, [](const auto& entry) { return entry.second.worked > 0; })) {
    const auto tried =
        std::ranges::find_if(tally.operations, [](const auto& entry) { return !entry.second.sample.is_null(); });
    run.doubt(tried == tally.operations.end()
                  ? "no operation succeeded"
                  : with_sample(fmt::format("no operation succeeded, {} for one", tried->first), tried->second.sample));
  }
  for (const auto& [name, use] : tally.probes) {
    if (use.worked == 0) run.doubt(with_sample(fmt::format("the probe {} never succeeded on old", name), use.sample));
  }
  if (2 * stories_given_up > tally.stories) {
    run.doubt(fmt::format("{} of {} stories were given up as noise; add rules to `compare`", stories_given_up,
                          tally.stories));
  }
  for (const std::string& doubt : doubts_from_unconfirmed(run.result)) run.doubt(doubt);
}

}  // namespace ordeal
