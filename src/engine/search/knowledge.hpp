#pragma once

#include <map>
#include <shared_mutex>
#include <unordered_map>

#include "core/story.hpp"
#include "search/corpus.hpp"
#include "search/dice.hpp"
#include "search/dictionary.hpp"
#include "search/experience.hpp"
#include "search/landmarks.hpp"
#include "search/points.hpp"
#include "search/recipes.hpp"

namespace ordeal {

// Under which the tries of a hold point are counted, whatever the other operation was.
uint64_t key_of_hold(const std::string& operation, const Hold& hold);
// The same for all the overlaps and sweeps of an operation.
uint64_t key_of_junctions(const std::string& operation);
// The same for its overlaps with the very same request.
uint64_t key_of_copies(const std::string& operation);
bool is_same_request(const Event& one, const Event& other);
// Without an operation: under which the tries of a kind of mutation are counted.
uint64_t key_of_mutation(const std::string& operation, const Mutation& mutation);

// What the search has learned from old so far. Generators read it, under `lock`, while the main thread adds to it.
class Knowledge {
 public:
  struct Record {
    double tried = 0;
    double succeeded = 0;
    double changed_state = 0;
    double dead_ends = 0;            // stories that a known difference ended there
    std::vector<std::string> links;  // that it has called

    // What has never been tried is taken to succeed.
    double success_rate() const { return (succeeded + 1) / (tried + 1); }
    // Near 0 for what keeps ending stories with old news, so that the search steers round it.
    double promise() const;
  };
  // `hit_known`: a difference that is known already ended the story at its last event.
  void learn(const Events& events, const std::vector<EventContext>& contexts,
             const std::vector<Experience>& experiences, bool hit_known);
  // For before the search begins.
  void add_earlier_story(uint64_t feature, const Events& events) { corpus_.add_earlier(feature, events); }
  void study_source(const Plan& plan);
  void study_constraints(const std::vector<std::string>& constraints);
  void add_seed(const Events& events);

  std::shared_lock<std::shared_mutex> lock() const { return std::shared_lock(mutex_); }
  const Record& record(uint64_t key) const;
  bool only_reads(const std::string& operation) const;
  const Dictionary& dictionary() const { return dictionary_; }
  const Landmarks& landmarks() const { return landmarks_; }
  const std::vector<Events>& seeds() const { return seeds_; }
  bool is_in_seeds(const std::string& operation) const { return operations_in_seeds_.contains(operation); }
  const Recipes& recipes() const { return recipes_; }
  const PointBook& points() const { return points_; }
  const Corpus& corpus() const { return corpus_; }
  // A number or a string from old's replies. Those that never vary, such as limits, come most often.
  const Json* choose_sighting(bool number, Dice& dice) const;

 private:
  struct Sightings {
    std::vector<Json> values;
    size_t seen = 0;
  };

  // It is about the last of `events`.
  void learn_operation(std::span<const Event> events, const EventContext& around,
                       std::span<const Experience> experiences);
  void count_dead_end(const Event& event, const EventContext& around, const Experience& experience,
                      uint64_t last_fault);
  void count(uint64_t key, const Experience& experience);
  void count_junction(uint64_t key, std::span<const Event> events, std::span<const Experience> experiences);
  void note_sightings(const Event& event, const Experience& experience);

  mutable std::shared_mutex mutex_;
  std::unordered_map<uint64_t, Record> records_;
  PointBook points_;
  Recipes recipes_;
  Landmarks landmarks_;
  Dictionary dictionary_;
  std::vector<Events> seeds_;
  std::set<std::string> operations_in_seeds_;
  Corpus corpus_;
  std::array<std::map<std::string, Sightings>, 2> sightings_;  // strings, then numbers, by key
};

}  // namespace ordeal
