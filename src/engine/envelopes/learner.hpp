#pragma once

#include <functional>

#include "envelopes/envelope_book.hpp"

namespace ordeal {

// Writes into the book what runs of one story show of old. It reads old's side alone.
class Learner {
 public:
  // Gives the routes that old calls by itself, while it is asked nothing, in that list of `.effects`.
  using AskForBackground = std::function<Json(const Path& calls)>;

  // `own_rules` are the story's.
  Learner(const Plan& plan, EnvelopeBook& book, Json own_rules, AskForBackground ask_for_background)
      : plan_(plan),
        book_(book),
        own_rules_(std::move(own_rules)),
        ask_for_background_(std::move(ask_for_background)) {}

  // Gives the runs side by side, under the envelopes as they then are.
  SiteTable learn(std::span<const Sample> samples);

 private:
  struct Variation {
    const Site& site;
    const Reading& reading;
  };
  using Variations = std::vector<Variation>;

  SiteTable make_table(std::span<const Sample> samples, const Json& more_rule = {}) const;
  bool counts(const SiteTable& table, const Site& site, size_t sample) const;
  Variations find_unexcused(const SiteTable& table) const;
  // Each of these gives whether it has changed an envelope.
  bool learn_background(const Variations& variations);
  bool learn_orders(const SiteTable& table, const Variations& variations);
  bool learn_values(const SiteTable& table, Envelope::Kind aspect);
  bool learn_the_rest(const Variations& variations);
  bool set(const Place& place, Envelope envelope);

  const Plan& plan_;
  EnvelopeBook& book_;
  Json own_rules_;
  AskForBackground ask_for_background_;
};

}  // namespace ordeal
