#include "campaign/session.hpp"

#include <fmt/format.h>

#include "core/json_text.hpp"

namespace ordeal {
namespace {

constexpr Duration attention_interval = std::chrono::milliseconds(50);

std::string accept_rule_id(const AcceptRule& rule) {
  return rule.where.in.empty() ? rule.where.text
                               : fmt::format("{} in {}", rule.where.text, fmt::join(rule.where.in, ", "));
}

Acceptance& acceptance_for(Result& result, const std::string& id, const std::string& why) {
  const auto found =
      std::ranges::find_if(result.accepted, [&](const Acceptance& one) { return one.id == id && one.why == why; });
  return found != result.accepted.end() ? *found : result.accepted.emplace_back(Acceptance{id, why});
}

}  // namespace

Run::Run(std::string command, RunSettings given, bool one_job)
    : settings(std::move(given)),
      result{.command = std::move(command)},
      pace(one_job ? 1 : settings.jobs),
      workers(pace.most()) {}

bool Run::is_out_of_time() const {
  return is_interrupted() || (settings.time && Clock::now() - began_ >= *settings.time);
}

bool Run::is_overdue() const {
  constexpr Duration grace = std::chrono::seconds(5);
  return settings.time && Clock::now() - began_ >= *settings.time + grace;
}

void Run::say(const std::string& line, bool lasting) const {
  if (settings.progress) settings.progress(line, lasting);
}

void Run::doubt(std::string reason) {
  if (std::ranges::count(result.doubts, reason) == 0) result.doubts.push_back(std::move(reason));
}

std::vector<Trace> Run::collect(std::vector<std::future<Trace>> futures, const std::function<bool()>& give_up) {
  for (const auto& future : futures) {
    while (future.wait_for(attention_interval) != std::future_status::ready) {
      if (give_up()) workers.abort_all();
    }
  }
  std::vector<Trace> traces;
  traces.reserve(futures.size());
  for (auto& future : futures) traces.push_back(Workers::take(future));
  return traces;
}

Trace Run::collect_one(std::future<Trace> future, const std::function<bool()>& give_up) {
  std::vector<std::future<Trace>> futures;
  futures.push_back(std::move(future));
  return std::move(collect(std::move(futures), give_up).front());
}

void Run::wait_until_alone() {
  for (size_t seen = 0; !workers.is_idle(); workers.wait_for_news(seen, attention_interval)) {
    if (is_out_of_time()) workers.abort_all();
  }
}

void Run::wait_until(Deadline moment) const {
  while (Clock::now() < moment && !is_interrupted(patience))
    std::this_thread::sleep_until(std::min(moment, deadline_in(attention_interval)));
}

Result Run::finish() {
  workers.abort_all();
  for (const std::string& remark : workers.take_remarks()) {
    if (std::ranges::count(result.notes, remark) == 0) result.notes.push_back(remark);
  }
  result.seconds = seconds();
  result.interrupted = is_interrupted();
  return result;
}

Session::Session(Run& owner, std::shared_ptr<const Plan> plan)
    : run(owner), plan_(std::move(plan)), accepted_(read_accepted(*plan_)) {
  std::ranges::copy(plan_->secrets, std::back_inserter(run.secrets));
  if (run.result.plan.empty()) run.result.plan = plan_->name;
  for (const AcceptRule& rule : plan_->accept) acceptance_for(run.result, accept_rule_id(rule), rule.why);
  for (const AcceptedFinding& finding : accepted_) {
    acceptance_for(run.result, finding.id, finding.why).stale = !finding.story;
    if (finding.story) add_known(differences_of(finding.id, *finding.story, true));
  }
}

std::future<Trace> Session::start(Story story, PlayOptions options, bool fresh) {
  const bool real_time = options.timed || options.real_time;
  const bool alone = real_time || options.keep;
  return run.workers.start({plan_, fresh,
                            [plan = plan_, story = std::move(story), options = std::move(options)](Stage& stage) {
                              return replay_story(*plan, stage, story, options);
                            },
                            alone, real_time});
}

void Session::add_rules(const Json& rules, bool learned) {
  for (const Json& rule : rules) {
    if (std::ranges::any_of(rules_, [&](const Json& held) { return same_value(held, rule); })) continue;
    rules_.push_back(rule);
    if (!learned ||
        std::ranges::any_of(run.result.noise, [&](const Noise& noise) { return same_value(noise.rule, rule); }))
      continue;
    const Json& events = member_or_null(rule, "in");
    run.result.noise.push_back(
        {events.empty() ? "" : to_plain_text(events.front()), to_plain_text(member_or_null(rule, "at")), rule});
  }
  compiled_rules_ = std::make_shared<Rules>(rules_from_json(rules_));
}

Json Session::rules_for(const Events& events) const {
  Json needed = Json::array();
  for (const Json& rule : rules_) {
    const Json& names = member_or_null(rule, "in");
    const auto is_named = [&](const Event& event) {
      return std::find(names.begin(), names.end(), event.name) != names.end();
    };
    if (names.empty() || std::ranges::any_of(events, is_named) || std::ranges::any_of(plan_->setup, is_named))
      needed.push_back(rule);
  }
  return needed;
}

void Session::add_known(std::vector<KnownDifference> differences) {
  // Stories in flight hold the old list, so it is replaced, not changed.
  auto all = std::make_shared<std::vector<KnownDifference>>(*known_);
  std::ranges::move(differences, std::back_inserter(*all));
  known_ = std::move(all);
}

bool Session::is_known(const Mismatch& mismatch, const Events& events, std::string* id) const {
  const auto found =
      std::ranges::find_if(*known_, [&](const KnownDifference& known) { return known.covers(mismatch, events); });
  if (found != known_->end() && id != nullptr) *id = found->id;
  return found != known_->end();
}

void Session::count_excuses(const std::vector<Excuse>& excuses) {
  std::set<std::pair<bool, std::string>> counted;
  for (const Excuse& excuse : excuses) {
    const bool by_rule = excuse.kind == Excuse::Kind::accepted_rule;
    if (!counted.emplace(by_rule, excuse.id).second) continue;
    if (by_rule) {
      const AcceptRule& rule = plan_->accept.at(std::stoul(excuse.id));
      ++acceptance_for(run.result, accept_rule_id(rule), rule.why).count;
    } else {
      count_known(excuse.id);
    }
  }
}

void Session::count_known(const std::string& id) {
  if (const auto found = std::ranges::find(run.result.findings, id, &Finding::id); found != run.result.findings.end())
    ++found->count;
  if (const auto found = std::ranges::find(run.result.accepted, id, &Acceptance::id);
      found != run.result.accepted.end()) {
    ++found->count;
    found->stale = false;
  }
}

void Session::count_noise(const Mismatch& mismatch) {
  noisy_signatures.insert(mismatch.signature);
  const std::string event = mismatch.signature.substr(0, mismatch.signature.find(" " + mismatch.general_path));
  auto& all = run.result.noise;
  const auto found = std::ranges::find_if(all, [&](const Noise& one) {
    return one.rule.is_null() && one.event == event && one.path == mismatch.general_path;
  });
  ++(found != all.end() ? *found : all.emplace_back(Noise{event, mismatch.general_path})).given_up;
}

bool guarded(Run& run, const std::function<void()>& work) {
  try {
    work();
    return true;
  } catch (const BadInput&) {
    throw;
  } catch (const NeverStarted& failure) {
    run.doubt(failure.what());
  } catch (const std::exception& failure) {
    run.doubt(apply_masks(fmt::format("ordeal could not go on: {}", failure.what()), run.secrets));
  }
  return false;
}

}  // namespace ordeal
