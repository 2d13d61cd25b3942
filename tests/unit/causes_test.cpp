// Each kind of evidence that two findings have one cause, and the case beside it that must stay apart.

#include "report/causes.hpp"

#include <sstream>

#include "report/result_json.hpp"
#include "support.hpp"

namespace ordeal::test {
namespace {

Mismatch difference_at(const std::string& event, const std::string& path, const Json& values) {
  const bool is_status = path.ends_with("status");
  const auto kind = [&](const Json& value) { return is_status ? to_text(value) : std::string(type_name(value)); };
  return mismatch_from_json({{"path", path},
                             {"general_path", path},
                             {"old", values[0]},
                             {"new", values[1]},
                             {"signature", Signature(event, path, {kind(values[0]), kind(values[1])}).text()}});
}

// `story` is words: an operation, +FAULT or -FAULT. `values` is "[OLD, NEW]".
Finding found(const std::string& story, const std::string& path, const char* values, const char* refusal = "no") {
  Finding finding{.id = story + path, .minimal = true};
  std::istringstream words(story);
  std::string last;
  for (std::string word; words >> word; last = word.starts_with('-') ? "clear" : word) {
    const char* key = word.starts_with('+') ? "fault" : word.starts_with('-') ? "clear" : "op";
    finding.steps.push_back(
        {.step = ++finding.length, .event = object_of(key, word.substr(word.find_first_not_of("+-")))});
    if (word.starts_with('+')) finding.faults.push_back(word.substr(1));
  }
  std::ranges::sort(finding.faults);
  finding.mismatch = difference_at(last, path, json(values));
  finding.mismatch.event = finding.steps.back().event;
  finding.steps.back().observations.new_side = object_of("outcome", object_of("body", refusal));
  return finding;
}

Finding beside(Finding finding, const std::string& path, const char* values) {
  finding.also.push_back(difference_at(finding.mismatch.signature.event(), path, json(values)));
  return finding;
}

size_t count_causes(std::vector<Finding> findings) {
  group_by_cause(findings);
  return causes_in(findings).size();
}

TEST(Causes, TheSameMinimalStory) {
  const Finding total = found("add pay", ".outcome.body.total", "[5, 9]");
  EXPECT_EQ(count_causes({total, found("add pay", ".state.books.sum", "[1, 20]")}), 1U);
  EXPECT_EQ(count_causes({total, found("add add pay", ".state.books.sum", "[1, 20]")}), 2U);
}

TEST(Causes, WhatEveryOperationShowsIsNoPartOfAnotherCause) {
  const char* header = R"(["a", "b"])";
  const Finding of_get = beside(found("get", ".outcome.headers.server", header), ".outcome.body.total", "[5, 9]");
  EXPECT_EQ(count_causes({of_get, found("put", ".outcome.headers.server", header),
                          found("get", ".outcome.body.total", "[5, 9]")}),
            2U);
}

TEST(Causes, TheFieldsOfAWrongRow) {
  const char* ids = R"(["<id 1>", "<id 2>"])";
  // Their stories have the same operations, with other arguments.
  const auto field = [](const std::string& path, const char* values) {
    Finding finding = found("add add list", path, values);
    finding.steps.front().event["args"] = path;
    return finding;
  };
  const auto in_wrong_row = [&](Finding finding) {
    finding.steps.back().passed.push_back({difference_at("list", ".outcome.body.rows[0].id", json(ids))});
    return finding;
  };
  const Finding row = field(".outcome.body.rows[0].id", ids);
  const Finding name = field(".outcome.body.rows[0].name", R"(["a", "b"])");
  const Finding price = field(".outcome.body.rows[0].price", "[5, 9]");
  EXPECT_EQ(count_causes({row, in_wrong_row(name), in_wrong_row(price)}), 1U);
  EXPECT_EQ(count_causes({in_wrong_row(name), in_wrong_row(price)}), 1U);
  EXPECT_EQ(count_causes({row, in_wrong_row(name), price}), 2U);
  const Result shard{.findings = {in_wrong_row(name), in_wrong_row(price)}};
  EXPECT_EQ(count_causes(result_from_json(result_to_json(shard)).findings), 1U);
  EXPECT_EQ(count_causes({row, in_wrong_row(field(".outcome.body.total", "[5, 9]"))}), 2U);
  EXPECT_EQ(count_causes({row, in_wrong_row(field(".outcome.body.rows[1].price", "[5, 9]"))}), 2U);
  EXPECT_EQ(
      count_causes({field(".outcome.body.rows[0].owner", ids), beside(price, ".outcome.body.rows[0].owner", ids)}), 2U);
}

TEST(Causes, TheSameChangeInAnotherOperation) {
  const auto in_two_operations = [](const std::string& path, const char* one, const char* other,
                                    const char* refusal = "no") {
    return count_causes({found("get", path, one), found("put", path, other, refusal)});
  };
  EXPECT_EQ(in_two_operations(".outcome.status", "[200, 201]", "[200, 201]"), 1U);
  EXPECT_EQ(in_two_operations(".outcome.status", "[200, 404]", "[200, 404]"), 1U);
  EXPECT_EQ(in_two_operations(".outcome.status", "[200, 404]", "[200, 404]", "another reason"), 2U);
  EXPECT_EQ(in_two_operations(".outcome.status", "[200, 500]", "[200, 500]"), 2U);
  EXPECT_EQ(in_two_operations(".outcome.body.fee", "[10, 40]", "[5, 35]"), 1U);
  EXPECT_EQ(in_two_operations(".outcome.body.fee", "[10, 40]", "[5, 9]"), 2U);
  EXPECT_EQ(in_two_operations(".outcome.value", "[1, 2]", "[5, 6]"), 2U);
}

TEST(Causes, TheSameAmountAfterTheSameOperations) {
  const Finding quote = found("add quote", ".outcome.body.shipping", "[0, 495]");
  EXPECT_EQ(count_causes({quote, found("add pay", ".outcome.body.paid", "[5000, 5495]")}), 1U);
  EXPECT_EQ(count_causes({quote, found("add pay", ".outcome.body.paid", "[5000, 4999]")}), 2U);
}

TEST(Causes, TheSameDifferenceAfterTheSameFault) {
  const Finding silent = found("+reset get get", ".effects.bank", "[[1, 2], []]");
  const auto failing_after = [](const std::string& fault) {
    return beside(found("+" + fault + " put -" + fault + " put", ".outcome.status", "[200, 503]"), ".effects.bank",
                  "[[1], []]");
  };
  EXPECT_EQ(count_causes({silent, failing_after("reset")}), 1U);
  EXPECT_EQ(count_causes({silent, failing_after("corrupt")}), 2U);
  EXPECT_EQ(count_causes({found("+reset get", ".outcome.status", "[200, 500]"),
                          found("+reset put", ".outcome.status", "[200, 500]")}),
            2U);
}

TEST(Causes, AnotherFaultIsTheSameCauseForAValueAndNotForSilence) {
  const auto with_two_faults = [](const std::string& path, const char* values) {
    return count_causes({found("+reset pay", path, values), found("+corrupt pay", path, values)});
  };
  EXPECT_EQ(with_two_faults(".effects.bank.key", R"(["<id 1>", "<id 2>"])"), 1U);
  EXPECT_EQ(with_two_faults(".effects.bank", "[[1, 2], []]"), 2U);
}

TEST(Causes, SilenceUnderASecondFaultIsTheFirstOnesDoing) {
  const auto silent = [](const std::string& story) { return found(story, ".effects.bank", "[[1, 2], []]"); };
  EXPECT_EQ(count_causes({silent("+reset get get"), silent("+reset get +corrupt get")}), 1U);
  EXPECT_EQ(count_causes({silent("+corrupt get get"), silent("+reset get +corrupt get")}), 2U);
}

TEST(Causes, AnAmountThatIsPassedOn) {
  const Finding quote = found("add quote", ".outcome.body.tax", "[29, 28]");
  for (const char* amounts : {"[674, 673]", "[674, 675]"}) {
    Finding charge = found("add quote +corrupt pay", ".effects.bank.amount", amounts);
    charge.steps.at(1).passed.push_back({quote.mismatch});
    EXPECT_EQ(count_causes({quote, charge}), amounts == std::string("[674, 673]") ? 1U : 2U);
  }
}

TEST(Causes, AStoryThatIsPartOfAnother) {
  const Finding items = found("add +crash -crash", ".state.shop.items", "[[1], [1, 1]]");
  const Finding revenue = found("add pay +crash -crash", ".state.shop.revenue", "[5, 10]");
  EXPECT_EQ(count_causes({items, revenue}), 1U);
  EXPECT_EQ(count_causes({items, beside(revenue, ".state.shop.items", "[[1], [1, 1]]")}), 2U);
  EXPECT_EQ(count_causes({items, found("restock +crash -crash", ".state.shop.stock", "[5, 0]")}), 2U);
}

TEST(Causes, AFirstDivergenceExplainsALaterOneOnlyIfItTakesSomethingParticular) {
  Finding first = found("put", ".outcome.body.etag", R"([null, "e"])");
  Finding later = found("put list", ".outcome.body.count", "[0, 7]");
  later.steps.front().passed.push_back({first.mismatch});
  EXPECT_EQ(count_causes({first, later}), 2U);
  first.needs_particular_argument = true;
  EXPECT_EQ(count_causes({first, later}), 1U);
}

TEST(Causes, TheShortestLeadsAndTheMostUnlikeComeFirst) {
  std::vector<Finding> findings{
      found("add get", ".outcome.body.fee", "[10, 40]"), found("put", ".outcome.body.fee", "[10, 40]"),
      found("put put", ".outcome.body.name", R"(["a", "b"])"), found("pay", ".effects.bank", "[[1], [1, 1]]"),
      found("pay pay", ".effects.bank", "[[1], []]")};
  group_by_cause(findings);
  Texts leaders;
  for (const Cause& cause : causes_in(findings)) leaders.push_back(cause.front()->id);
  EXPECT_THAT(leaders, ElementsAre("pay.effects.bank", "put.outcome.body.fee", "put put.outcome.body.name",
                                   "pay pay.effects.bank"));
  EXPECT_EQ(findings.front().id, "put.outcome.body.fee");
}

}  // namespace
}  // namespace ordeal::test
