#include "judge/one_of_old.hpp"

#include "core/diagnostic.hpp"
#include "fakes.hpp"
#include "observing.hpp"

namespace ordeal::test {
namespace {

// New came back with a total of 2. Old's totals are given by crash point, and null is a rerun that fails.
OldAnswer::Kind answer_from(const Json& totals) {
  const auto plan = plan_with(R"({"state": {"total": {"send": "total"}}})");
  const auto state = [](const Json& total) {
    return Observation{.value = object_of("state", object_of("total", total))};
  };
  const Step step{.event = Event::operation("put"), .observations = {state(0), state(2)}};
  const Comparison comparison;
  const OneOfOld oracle(*plan, comparison.comparer, step);
  return ask_old(oracle,
                 [&](size_t point) {
                   const Json& total = totals.at(point - 1);
                   if (total.is_null()) return OldTry();
                   return OldTry{oracle.result_of(state(total), Role::old_side), point == totals.size()};
                 })
      .kind;
}

TEST(OneOfOlds, AResultThatOldGivesSomewhereIsAllowed) {
  EXPECT_EQ(answer_from(json("[0, 1, 2, 3]")), OldAnswer::Kind::gives_it_too);
}

TEST(OneOfOlds, AResultThatOldNeverGivesIsNot) {
  EXPECT_EQ(answer_from(json("[0, 1, 3]")), OldAnswer::Kind::never_gives_it);
}

TEST(OneOfOlds, ARerunThatFailsDecidesNothing) {
  EXPECT_EQ(answer_from(json("[0, null, 3]")), OldAnswer::Kind::unknown);
}

// New loses the money in a crash, and the stage cannot be opened a second time.
template <typename Trouble>
Trace crash_then(const Trouble& trouble) {
  struct OneTimeStage : FakeStage {
    explicit OneTimeStage(const Trouble& then) : FakeStage({"forgets"}), trouble(then) {}
    std::optional<StartFailure> open(const Story& story, const Needs& needs, std::optional<Role> only) override {
      return banks.old_side ? trouble() : FakeStage::open(story, needs, only);
    }
    const Trouble& trouble;
  } stage(trouble);
  const auto plan =
      bank_plan(R"({"faults": {"midway": {"kind": "crash_during"}}, "state": {"total": {"send": "total"}}})");
  return replay_story(*plan, stage, story_with(*plan, R"([{"id": 1, "op": "open"},
    {"op": "deposit", "args": {"account": {"$ref": 1}, "amount": 5}},
    {"fault": "midway", "args": {"at": 1}}, {"op": "ping"}, {"clear": true}])"),
                      {});
}

TEST(OneOfOlds, AMismatchOutlivesARerunThatDoesNotStart) {
  EXPECT_TRUE(crash_then([] { return std::optional(StartFailure{.what = "old"}); }).ended<Undecided>());
}

TEST(OneOfOlds, AMismatchOutlivesTheEndOfTime) {
  EXPECT_THROW(crash_then([]() -> std::optional<StartFailure> { throw Aborted(); }), AbortedAfterMismatch);
}

}  // namespace
}  // namespace ordeal::test
