#include "triage/variations.hpp"

#include "changes/argument_limit.hpp"
#include "search/scalars.hpp"
#include "triage/reruns.hpp"

namespace ordeal {
namespace {

constexpr size_t most_other_choices = 12;
// Where a schema sets no bound.
constexpr long double far_away = 1'000'000;

std::vector<Json> other_numbers(const Schema& schema, long double number) {
  std::vector<Json> others;
  for (const long double wanted :
       {number - 1, number + 1, number + 2, 2 * number + 7, schema.minimum.value_or(number - far_away),
        schema.maximum.value_or(number + far_away)})
    others.push_back(nearest_number(schema, wanted));
  return others;
}

std::vector<Json> other_texts(const Schema& schema, const std::string& text) {
  const auto length = static_cast<size_t>(measure_of(text));
  std::vector<Json> others{std::string(length, 'b'), std::string(std::max<size_t>(length, 1) - 1, 'b'), text + "b"};
  // The plain ones do not fit a pattern or a format.
  Dice dice(1);
  for (int draws = 0; draws < 2; ++draws) {
    if (auto drawn = draw_string(schema, dice)) others.push_back(std::move(*drawn));
  }
  return others;
}

std::vector<Json> other_lists(const Schema& schema, const Json& list) {
  Json shorter = list;
  if (!list.empty()) shorter.erase(list.size() - 1);
  const Schema* next = schema.item(list.size());
  const auto item = !list.empty() ? std::optional(list.back()) : next != nullptr ? simplest_value(*next) : std::nullopt;
  Json longer = list;
  if (item) longer.push_back(*item);
  return {std::move(shorter), std::move(longer)};
}

std::vector<Json> values_beside(const Schema& schema, const Json& value) {
  if (schema.kind == Schema::Kind::choice) {
    const auto some = std::span(schema.choices).first(std::min(schema.choices.size(), most_other_choices));
    return {some.begin(), some.end()};
  }
  if (is_number(value)) return other_numbers(schema, to_double(value));
  if (value.is_string()) return other_texts(schema, string_of(value));
  return value.is_array() ? other_lists(schema, value) : std::vector<Json>();
}

}  // namespace

std::vector<std::optional<Json>> other_values(const ArgumentSite& site) {
  const Schema& schema = *site.schema;
  std::vector<std::optional<Json>> others;
  const std::optional<Json> near = site.value ? site.value : simplest_value(schema);
  if (!site.value && near) others.push_back(near);
  if (site.value && site.is_optional) others.emplace_back();
  if (!near || (!site.value && schema.kind != Schema::Kind::choice)) return others;
  for (Json& value : values_beside(schema, *near)) {
    const auto is_it = [&](const std::optional<Json>& one) { return one && same_value(*one, value); };
    if (schema.fits(value) && !is_it(near) && std::ranges::none_of(others, is_it))
      others.emplace_back(std::in_place, std::move(value));
  }
  return others;
}

Variations::Variations(Context& context, Story story, Mismatch mismatch)
    : context_(context), story_(std::move(story)), mismatch_(std::move(mismatch)) {}

// Another bug, which is not known yet, may end a variation before it gets to its last event. The search will find that.
Trace Variations::play_past_others(RunRequest request, Trace trace) {
  constexpr size_t most_others = 3;
  for (size_t others = 0; others < most_others; ++others) {
    const auto* seen = trace.ended<Mismatched>();
    if (seen == nullptr || trace.story.events.size() >= request.story.events.size()) break;
    if (std::ranges::count(seen->mismatches, mismatch_.signature, &Mismatch::signature) > 0) break;
    for (const Mismatch& other : seen->mismatches) request.story.known.push_back(other.signature);
    trace = context_.runner.run(request);
  }
  if (const std::string why = trace.why_void(); !why.empty()) throw RerunFailed(why);
  trace.recording = {};
  return trace;
}

std::vector<Trace> Variations::play(const std::vector<Story>& stories) {
  std::vector<Trace> traces;
  std::vector<RunRequest> batch;
  for (const Story& story : stories) {
    RunRequest& request = batch.emplace_back(context_.plan, story, context_.book.options_to_show(story, mismatch_));
    request.options.keep = true;
    request.options.strict = context_.plan->has_conditions;
    request.fresh = context_.always_fresh;
    request.work = Work::shrink;
    if (batch.size() < context_.runner.width() && &story != &stories.back()) continue;
    if (context_.runner.is_overdue()) throw RerunFailed("time ran out");
    runs_ += batch.size();
    std::vector<Trace> played = context_.runner.run_all(batch);
    for (size_t at = 0; at < batch.size(); ++at)
      traces.push_back(play_past_others(std::move(batch[at]), std::move(played[at])));
    batch.clear();
  }
  return traces;
}

bool Variations::has_played(const Trace& trace, size_t length) const {
  return trace.story.events.size() == length && trace.ended<PreconditionBroken>() == nullptr && !trace.shown.empty() &&
         !trace.shown.back().skipped;
}

bool Variations::shows_it(const Trace& trace, size_t length) const {
  const auto* seen = trace.ended<Mismatched>();
  return seen != nullptr && trace.story.events.size() == length &&
         std::ranges::count(seen->mismatches, mismatch_.signature, &Mismatch::signature) > 0;
}

}  // namespace ordeal
