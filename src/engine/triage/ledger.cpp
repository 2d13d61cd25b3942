#include "triage/ledger.hpp"

#include <fmt/format.h>

#include "core/json_text.hpp"
#include "report/causes.hpp"
#include "report/summary.hpp"
#include "report/wording.hpp"

namespace ordeal {
namespace {

constexpr size_t most_listed_signatures = 100;
constexpr size_t most_doubts_about_mismatches = 10;

void add_once(std::vector<std::string>& sentences, std::string sentence) {
  if (std::ranges::count(sentences, sentence) == 0) sentences.push_back(std::move(sentence));
}

void add_unjudged(std::vector<Unjudged>& all, const Mismatch& mismatch, const std::string& why) {
  // Past the limit, one entry for each contract still tells which contracts are in doubt.
  const auto same = std::ranges::find_if(all, [&](const Unjudged& one) {
    return (one.signature == mismatch.signature && one.why == why) ||
           (all.size() >= most_listed_signatures && one.contract == mismatch.observed_in());
  });
  if (same != all.end()) {
    ++same->count;
  } else {
    all.push_back({mismatch.observed_in(), mismatch.signature, why});
  }
}

void doubt_unjudged(Result& result) {
  const size_t listed = std::min(result.not_judged.size(), most_doubts_about_mismatches);
  for (const Unjudged& one : std::span(result.not_judged).first(listed)) {
    result.doubts.push_back(fmt::format("the mismatch `{}`{} was not judged: {}", one.signature.text(),
                                        one.count > 1 ? fmt::format(", seen {} times,", one.count) : "", one.why));
  }
  if (listed < result.not_judged.size())
    result.doubts.push_back(count_of(result.not_judged.size() - listed, "more mismatch", "more mismatches") +
                            " likewise");
}

}  // namespace

Fate fate_of(const Excuse& excuse) {
  if (excuse.kind == Excuse::Kind::cannot_be_judged) return Noise{excuse.mismatch};
  if (excuse.is_consequence()) return Consequence{};
  return excuse.is_acceptance() ? Fate(Accepted{excuse.id, excuse.why}) : Fate(DuplicateOf{excuse.id});
}

Ledger::Ticket Ledger::open(const Mismatch& mismatch) {
  const auto ticket = static_cast<Ticket>(tickets_++);
  open_[ticket] = {{.path = mismatch.path, .general_path = mismatch.general_path, .signature = mismatch.signature}};
  return ticket;
}

void Ledger::show_meanwhile(Ticket ticket, std::optional<Finding> finding) {
  open_.at(ticket).shown_as = std::move(finding);
}

void Ledger::close(Ticket ticket, Fate fate) {
  auto entry = open_.extract(ticket);
  if (!entry) throw std::logic_error("a mismatch was given a second fate");
  ++entries_.fates[fate_names.at(fate.index())];
  std::visit([&](auto& one) { take(std::move(one), entry.mapped().mismatch); }, fate);
}

void Ledger::enter_excused(const std::vector<Excuse>& excuses) {
  std::set<std::pair<std::string, std::string>> counted;
  for (const Excuse& excuse : excuses) {
    if (counted.emplace(excuse.is_consequence() ? "" : excuse.id, excuse.why).second)
      enter(excuse.mismatch, fate_of(excuse));
  }
}

void Ledger::take(Confirmed fate, const Mismatch& /*mismatch*/) {
  entries_.findings.push_back(std::move(fate.finding));
}

void Ledger::take(const DuplicateOf& fate, const Mismatch& /*mismatch*/) {
  const auto found = std::ranges::find(entries_.findings, fate.id, &Finding::id);
  if (found != entries_.findings.end()) ++found->count;
}

void Ledger::take(const Accepted& fate, const Mismatch& /*mismatch*/) {
  for (Acceptance& acceptance : entries_.accepted) {
    if (acceptance.id != fate.id || (!fate.why.empty() && acceptance.why != fate.why)) continue;
    ++acceptance.count;
    acceptance.stale = false;
  }
}

void Ledger::take(Consequence /*fate*/, const Mismatch& /*mismatch*/) {}

void Ledger::take(ExcusedByRule /*fate*/, const Mismatch& /*mismatch*/) {}

void Ledger::take(const Noise& fate, const Mismatch& mismatch) {
  const std::string event = fate.place.signature.event();
  const std::string& path = fate.place.general_path;
  auto& places = entries_.noise;
  const auto found = std::ranges::find_if(
      places, [&](const NoisyPlace& one) { return one.rule.is_null() && one.event == event && one.path == path; });
  ++(found != places.end() ? *found : places.emplace_back(NoisyPlace{event, path})).given_up;
  const char* remedy = fate.place.observed_in() == Contract::effects
                           ? "or if the service polls a link, name that route in the link's `except`"
                           : "or a `view`";
  add_unjudged(
      entries_.not_judged, mismatch,
      fmt::format("old differs from itself there in a way that no envelope describes; add a rule to `compare`, {}",
                  remedy));
}

void Ledger::take(NotReproduced fate, const Mismatch& mismatch) {
  auto& all = entries_.unconfirmed;
  const auto same =
      std::ranges::find(all, mismatch.signature, [](const Finding& one) { return one.mismatch.signature; });
  if (same != all.end()) {
    ++same->count;
  } else if (all.size() < most_listed_signatures) {
    all.push_back(std::move(fate.finding));
  } else {
    doubt(fmt::format("over {} kinds of mismatch were seen and not reproduced", most_listed_signatures));
  }
}

void Ledger::take(Fixed fate, const Mismatch& /*mismatch*/) { entries_.fixed.push_back(std::move(fate.row)); }

void Ledger::take(const NotJudged& fate, const Mismatch& mismatch) {
  add_unjudged(entries_.not_judged, mismatch, fate.why);
}

bool Ledger::needs_no_story_for_unconfirmed(const Signature& signature) const {
  const auto& all = entries_.unconfirmed;
  return all.size() == most_listed_signatures ||
         std::ranges::any_of(all, [&](const Finding& one) { return one.mismatch.signature == signature; });
}

size_t Ledger::times_unconfirmed(const Signature& signature) const {
  const auto found =
      std::ranges::find(entries_.unconfirmed, signature, [](const Finding& one) { return one.mismatch.signature; });
  return found != entries_.unconfirmed.end() ? found->count : 0;
}

void Ledger::doubt(std::string reason) { add_once(entries_.doubts, std::move(reason)); }

void Ledger::note(std::string remark) { add_once(entries_.notes, std::move(remark)); }

void Ledger::add_acceptance(Acceptance acceptance, bool is_rule) {
  entries_.tally.excused.try_emplace(
      acceptance_name(acceptance.id, is_rule ? acceptance.why : ""),
      Excusal{"acceptance", std::make_shared<Json>(Json{{"id", acceptance.id}, {"why", acceptance.why}})});
  const auto is_same = [&](const Acceptance& one) { return one.id == acceptance.id && one.why == acceptance.why; };
  if (std::ranges::none_of(entries_.accepted, is_same)) entries_.accepted.push_back(std::move(acceptance));
}

void Ledger::mark_stale(const std::string& id) {
  for (Acceptance& acceptance : entries_.accepted) {
    if (acceptance.id == id) acceptance.stale = true;
  }
}

void Ledger::add_written_rules(const Rules& rules, const Masks& secrets) {
  for (const Rule& rule : rules) {
    entries_.tally.excused.try_emplace(rule.name, Excusal{rule.envelope ? "envelope" : "rule",
                                                          std::make_shared<Json>(apply_masks(*rule.source, secrets))});
  }
}

void Ledger::replace_learned_rules(const Rules& earlier, const Rules& rules) {
  for (const Rule& rule : earlier) learned_.erase(rule.name);
  for (const Rule& rule : rules) {
    if (rule.envelope && rule.envelope->kind == Envelope::Kind::unknown) continue;
    learned_[rule.name] = {rule.where.in.empty() ? "" : rule.where.in.front(), rule.where.text, *rule.source};
    if (!rule.envelope) continue;
    Excusal& excusal = entries_.tally.excused[rule.name];
    excusal.by = "envelope";
    excusal.rule = rule.source;
  }
}

void Ledger::add_performance(Performance performance) {
  if (!entries_.performance || entries_.performance->within_budget) entries_.performance = std::move(performance);
}

Result Ledger::result(Standing standing, double seconds) const {
  Ledger settled = *this;
  for (const auto& [ticket, open] : open_) {
    if (open.fate_for_now) settled.close(ticket, *open.fate_for_now);
  }
  Result result = std::move(settled.entries_);
  for (const auto& [name, place] : learned_) result.noise.push_back(place);
  result.seconds = seconds;
  result.interrupted = standing != Standing::finished;
  if (standing == Standing::under_way) result.doubts.emplace_back("the run did not finish");

  // Another story may show what an earlier finding's own no longer does.
  std::erase_if(result.fixed,
                [&](const Replayed& one) { return std::ranges::count(result.findings, one.id, &Finding::id) > 0; });
  const bool has_finding = !result.findings.empty();
  std::vector<const Mismatch*> waiting;
  for (const auto& [ticket, open] : settled.open_) {
    ++result.fates[fate_names.back()];
    const bool is_believed = !has_finding && open.shown_as && open.shown_as->reproduced > 0;
    if (open.shown_as) (is_believed ? result.findings : result.provisional).push_back(*open.shown_as);
    if (has_finding && open.shown_as) {
      waiting.push_back(&open.mismatch);
    } else if (!is_believed) {
      add_unjudged(result.not_judged, open.mismatch, "the run ended while it was confirming a mismatch");
    }
  }
  if (result.findings.empty()) std::ranges::move(doubts_from_unconfirmed(result), std::back_inserter(result.doubts));
  doubt_unjudged(result);
  // These are listed as provisional, and need no doubt each.
  for (const Mismatch* mismatch : waiting)
    add_unjudged(result.not_judged, *mismatch, "time did not allow it to be confirmed");
  group_by_cause(result.findings);
  return result;
}

}  // namespace ordeal
