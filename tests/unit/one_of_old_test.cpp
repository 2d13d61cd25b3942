#include "judge/one_of_old.hpp"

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

}  // namespace
}  // namespace ordeal::test
