#include "play/observer.hpp"

#include <re2/re2.h>

#include "core/bytes.hpp"
#include "documents/body.hpp"
#include "plan/secrets.hpp"

namespace ordeal {
namespace {

Json& slot_at(Json& root, const Path& at) {
  Json* slot = &root;
  for (const PathStep& step : at) {
    const auto& key = std::get<std::string>(step);
    Json* existing = member(*slot, key);
    slot = existing != nullptr ? existing : &append_member(*slot, key, nullptr);
  }
  return *slot;
}

// As a path that leads nowhere gives: null, or nulls in a list or an object.
bool is_blank(const Json& value) {
  if (holds_scalar(value)) return false;
  bool holds_null = false;
  visit_values(value, [&](const Json& part) { holds_null = holds_null || part.is_null(); });
  return holds_null;
}

// A view that does not name the document is about the body. It must not get a second copy of what it takes out of that.
std::optional<Json> look_through(const Query& view, const Json& value) {
  static const RE2 names_reading(R"([.{,(]\s*\[?"?(document|quirks)($|[^\w-]))");
  if (!format_of_message(value) || RE2::PartialMatch(view.text(), names_reading)) return view.project(value);
  Json plain = value;
  Json reading = take_reading(plain);
  auto viewed = view.project(plain);
  if (viewed) restore_reading(*viewed, std::move(reading), member_or_null(plain, "body"));
  return viewed;
}

// A reply that broke or stayed open keeps its failure and its status. Of the rest, it has what the view takes.
std::optional<Json> look_at_failure(const Query& view, const Json& value) {
  auto viewed = value.contains("status") ? look_through(view, value) : std::nullopt;
  if (!viewed) return std::nullopt;
  Json seen{{"failure", value.at("failure")}, {"status", value.at("status")}, {"headers", Json::object()}};
  seen.update(viewed->is_object() ? *viewed : object_of("body", *viewed));
  keep_quirks_of_wire(seen, member_or_null(value, "quirks"));
  return seen;
}

}  // namespace

void Observer::take_yields(const Json& seen, const Step& step, const Performed& performed) {
  Json input = condition_input(seen, step, vars_);
  if (!performed.args.empty()) input["event"]["args"] = performed.args;
  yields_.take(performed.call, step.event, input);
}

void Observer::observe_reply(Observation& observation, Reply reply, const Step& step, const Performed* performed) {
  static const Path outcome_path{"outcome"};
  static const std::optional<Query> no_view;
  observation.outcome = reply.outcome;
  observation.requests = std::move(reply.requests);
  observation.own_calls = std::move(reply.own_calls);
  if (performed != nullptr && !performed->call.yields.empty())
    take_yields(object_of("outcome", reply.value), step, *performed);
  place(observation, outcome_path, std::move(reply), performed != nullptr ? performed->call.view : no_view);
}

void Observer::observe(Observation& observation, Reply reply, const Step& step, const Performed* performed,
                       bool with_probes) {
  // A probe may need the token that this very operation has yielded, and a yield what a probe shows. So yields are
  // taken from the reply at once, and again from the whole observation.
  const bool yields_late =
      performed != nullptr && std::ranges::any_of(performed->call.yields, &Call::Yield::may_read_probes);
  if (yields_late) unviewed_ = Json::object();
  observe_reply(observation, std::move(reply), step, performed);
  side_.collect_effects(observation);
  if (with_probes && plan_.quiet) {
    observe_until_quiet(observation, step);
  } else if (with_probes) {
    ask_all(observation, false);
  }
  if (!yields_late) return;
  // Those of the probes are there already, as they were before their views.
  for (const auto& [name, calls] : member_or_null(observation.value, "effects").items()) {
    if (!unviewed_["effects"].contains(name)) unviewed_["effects"][name] = calls;
  }
  take_yields(std::exchange(unviewed_, {}), step, *performed);
}

void Observer::observe_start(Observation& observation, const Step& step) {
  if (!plan_.quiet) {
    ask_all(observation, false);
    return;
  }
  Observation unwanted;
  side_.collect_effects(unwanted);
  ask_all(unwanted, false);
  probes_make_calls_ = !side_.resume_recording();
  // What a side still has to do from its start must not be laid to the first event.
  side_.collect_effects(observation);
  observe_until_quiet(observation, step);
  observation.value.erase("effects");
  std::erase_if(observation.raw, [](const RawJson& raw) { return raw.at.front() == PathStep("effects"); });
  // That it holds before anything has happened does not show that it ever does afterwards.
  quiet_use_ = {};
}

bool Observer::ask_all(Observation& observation, bool again) {
  bool are_there = true;
  for (const Probe& probe : plan_.probes) {
    const Outcome outcome = ask(observation, probe, again);
    are_there = are_there && !outcome.shows_side_down() && !outcome.is(Failure::timeout);
  }
  return are_there;
}

// Each side waits by itself, and for a fact. So unlike `settle`, this also sees what neither side has done yet.
void Observer::observe_until_quiet(Observation& observation, const Step& step) {
  using namespace std::chrono_literals;
  const Deadline began = Clock::now();
  Duration paused{};  // which is more than the real time if the side skips its waits
  for (bool again = false;; again = true) {
    // Recording goes on while the probes are asked, unless their own calls would then pass for effects.
    if (!probes_make_calls_) side_.resume_recording();
    const bool can_tell = ask_all(observation, again) || step.faults.empty();
    if (!probes_make_calls_) add_late_effects(observation);

    const bool holds = plan_.quiet->until.holds(QueryInput(condition_input(observation.value, step, vars_)));
    const Duration waited = std::max<Duration>(paused, Clock::now() - began);
    if (holds || !can_tell || waited >= plan_.quiet->within) {
      ++quiet_use_.tried;
      quiet_use_.worked += holds ? 1 : 0;
      if (Json& state = slot_at(observation.value, {"state"}); state.is_null()) state = Json::object();
      if (!holds) observation.value["state"][quiet_key] = false;
      // A worker may have made its call while the probes were asked.
      if (probes_make_calls_) add_late_effects(observation);
      return;
    }
    const Duration pause = std::clamp<Duration>(waited / 4, 3ms, 100ms);
    side_.wait(pause);
    paused += pause;
    add_late_effects(observation);
  }
}

Outcome Observer::ask(Observation& observation, const Probe& probe, bool again) {
  const auto& source = probe.sources[side_.program()];
  if (!source) return {};
  Reply reply = side_.probe(probe, *source, yields_.last(), again);
  Outcome outcome = reply.outcome;
  const bool succeeded = outcome.is_success();
  Tally::Use& use = probe_uses_[&probe];
  ++use.tried;
  if (succeeded) ++use.worked;
  if (!succeeded && use.sample.is_null())
    use.sample = reply.explanation.empty() ? reply.value : Json(mask_excerpt(reply.explanation, plan_.secrets));
  std::erase_if(observation.raw, [&](const RawJson& raw) { return starts_with(raw.at, probe.at); });
  std::erase_if(observation.rules, [&](const auto& brought) { return brought.first == probe.at; });
  if (reply.rules && !source->view) observation.rules.emplace_back(probe.at, std::move(reply.rules));
  place(observation, probe.at, std::move(reply), source->view);
  if (succeeded && is_blank(*find_at(observation.value, probe.at))) ++use.blank;
  return outcome;
}

bool Observer::add_late_effects(Observation& observation) {
  Observation late;
  side_.collect_effects(late);
  std::ranges::move(late.calls, std::back_inserter(observation.calls));
  for (RawJson& raw : late.raw) {
    const Json* earlier = find_at(observation.value, std::span(raw.at).first(2));
    std::get<size_t>(raw.at.at(2)) += earlier != nullptr ? earlier->size() : 0;
    observation.raw.push_back(std::move(raw));
  }
  bool has_any = false;
  for (const auto& entry : member_or_null(late.value, "effects").items()) {
    const auto is_byte_stream = [&](const Link& link) {
      return link.name == entry.key() && link.protocol == Link::Protocol::tcp;
    };
    for (const Json& call : entry.value()) {
      has_any = true;
      Json& calls = observation.value["effects"][entry.key()];
      if (!calls.empty() && std::ranges::any_of(plan_.links, is_byte_stream)) {
        calls.back() = bytes_to_json(json_to_bytes(calls.back()) + json_to_bytes(call));
      } else {
        calls.push_back(call);
      }
    }
  }
  return has_any;
}

void Observer::place(Observation& observation, const Path& at, Reply reply, const std::optional<Query>& view) {
  if (!unviewed_.is_null()) slot_at(unviewed_, at) = reply.value;
  // A view that raises an error leaves the value whole: two errors must not pass for agreement.
  const auto look = reply.outcome.is_failure() ? look_at_failure : look_through;
  auto projected = view ? look(*view, reply.value) : std::nullopt;
  if (!projected && reply.raw) {
    reply.raw->at.insert(reply.raw->at.begin(), at.begin(), at.end());
    observation.raw.push_back(std::move(*reply.raw));
  }
  slot_at(observation.value, at) = std::move(projected ? *projected : reply.value);
}

std::map<std::string, Tally::Use> Observer::probe_uses() const {
  std::map<std::string, Tally::Use> uses;
  for (const auto& [probe, use] : probe_uses_) uses[probe->label()] = use;
  if (quiet_use_.tried > 0) uses[quiet_key] = quiet_use_;
  return uses;
}

}  // namespace ordeal
