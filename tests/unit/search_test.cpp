#include <cmath>

#include "fakes.hpp"
#include "search/follow_up.hpp"
#include "search/junction_picker.hpp"
#include "search/scalars.hpp"

namespace ordeal::test {
namespace {

// Runs stories as a search does, each learning from those before it.
std::vector<Trace> search_bank(const Plan& plan, uint64_t first_seed, size_t stories, const StorySettings& settings) {
  Knowledge knowledge;
  FakeStage stage;
  std::vector<Trace> traces;
  for (uint64_t seed = first_seed; traces.size() < stories; ++seed) {
    const Trace& trace = traces.emplace_back(generate_story(plan, stage, seed, settings, knowledge));
    knowledge.learn(trace.story.events, trace.contexts, trace.experiences, false);
  }
  return traces;
}

// It opens accounts, and refuses all else.
class RefusingOld : public Situation {
 public:
  void answer(Draft& draft, const Event& event) {
    const bool opens = event.name == "open";
    const Json& id = draft.write(event).id;
    if (opens) offers_.push_back({.kind = "account", .id = id});
    experiences_.push_back({.succeeded = opens});
    draft.catch_up(*this);
  }

  const ActiveFaults& active_faults() const override { return faults_; }
  const std::vector<Offer>& offers() const override { return offers_; }
  const std::vector<Experience>& experiences() const override { return experiences_; }
  bool has_ended() const override { return false; }
  bool holds(const Query& /*condition*/) const override { return true; }
  std::vector<Json> picks(const Query& /*query*/) const override { return {}; }
  bool holds_of(const Offer& /*offer*/, const Query& /*condition*/) const override { return true; }

 private:
  ActiveFaults faults_;
  std::vector<Offer> offers_;
  std::vector<Experience> experiences_;
};

// Each value comes with whether the schema takes it.
std::vector<std::pair<Json, bool>> draw_values(const std::string& schema) {
  const auto plan = plan_with(R"({"types": {"tree": {"oneOf": ["boolean", {"items": "tree"}]}},
    "operations": {"put": null, "get": {"args": {"a": )" +
                              schema + "}}}}");
  FakeStage stage;
  std::vector<std::pair<Json, bool>> values;
  for (uint64_t seed = 1; seed <= 5; ++seed) {
    for (const Event& event : generate_story(*plan, stage, seed, {.length = 60}).story.events) {
      values.emplace_back(member_or_null(event.args, "a"), plan->operations.front().args->fits(event.args));
    }
  }
  return values;
}

void expect_values_fit(const Texts& schemas) {
  for (const std::string& schema : schemas) {
    const auto values = draw_values(schema);
    EXPECT_EQ(values.size(), 300U) << schema;
    const auto misfit = std::ranges::find(values, false, &std::pair<Json, bool>::second);
    EXPECT_TRUE(misfit == values.end()) << to_text(misfit->first) << " does not fit " << schema;
  }
}

TEST(GeneratedValues, FitTheirSchemas) {
  expect_values_fit({R"("integer")", R"("number")", R"("string")", R"("tree")", R"({"type": ["null", "boolean"]})",
                     R"({"minimum": -7, "maximum": -3})", R"({"minimum": 1, "maximum": 100, "multipleOf": 7})",
                     R"({"minimum": 0, "maximum": 18446744073709551615})",
                     R"({"type": "number", "exclusiveMinimum": 0, "exclusiveMaximum": 1})",
                     R"({"minimum": 0.1, "maximum": 9.9, "multipleOf": 0.1})", R"({"minLength": 3, "maxLength": 5})",
                     R"({"pattern": "^(ab|c+)[^a-z]\\d{2,3}$"})", R"({"pattern": "^[a-f]+$", "minLength": 12})",
                     R"({"format": "uuid"})", R"({"items": [1, 2, 3], "minItems": 3, "uniqueItems": true})",
                     R"({"prefixItems": ["string", "integer"]})",
                     R"({"properties": {"x": "integer", "y": "tree"}, "required": ["y"]})"});
}

TEST(GeneratedValues, FitAFractionalStep) {
  expect_values_fit({R"({"type": "number", "exclusiveMinimum": 0, "maximum": 5, "multipleOf": 0.5})",
                     R"({"type": "number", "minimum": 0, "multipleOf": 0.01})"});
}

TEST(GeneratedValues, FitPatternsInWhichOperatorsStandForThemselves) {
  expect_values_fit(
      {R"({"pattern": "^\\Q(?\\x\\E+$"})", R"({"pattern": "^(){99999999999$"})", R"({"pattern": "^[[:]$"})"});
}

TEST(GeneratedValues, StayFiniteNearTheLargestDouble) {
  const Schema schema{.kind = Schema::Kind::integer, .minimum = 1.7e308, .multiple_of = 1e308};
  EXPECT_TRUE(std::isfinite(to_double(nearest_number(schema, 0))));
}

TEST(GeneratedValues, ReachBothBoundsAndNeverPassThem) {
  std::set<int> seen;
  for (const auto& [value, fits] : draw_values(R"({"minimum": -40, "maximum": 977})")) seen.insert(value.get<int>());
  EXPECT_EQ(*seen.begin(), -40);
  EXPECT_EQ(*seen.rbegin(), 977);
}

TEST(GeneratedValues, AreSometimesLeftOutIfOptional) {
  std::set<std::string> seen;
  for (const auto& [value, fits] : draw_values(R"({"const": 1, "optional": true})")) seen.insert(to_text(value));
  EXPECT_THAT(seen, ElementsAre("1", "null"));
}

TEST(GeneratedStories, EndHealedWithACleanOperation) {
  const auto plan = bank_plan(R"({"faults": {"upgrade": {"kind": "upgrade"}}, "story": {"waits": ["1s"]}})");
  for (const size_t length : {size_t{1}, size_t{3}, size_t{5}, size_t{8}, size_t{30}}) {
    for (const Trace& trace : search_bank(*plan, 1, 100, {.length = length})) {
      const Events& events = trace.story.events;
      ActiveFaults active;
      for (const Event& event : events) active.apply(*plan, event);
      ASSERT_TRUE(active.faults().empty() && events.back().is_operation() && events.size() <= length)
          << "length " << length << ": " << to_text(events_to_json(events));
      ASSERT_EQ(trace.tally.skipped, 0U) << to_text(events_to_json(events));
    }
  }
}

TEST(GeneratedStories, RepeatForASeed) {
  const auto text_for = [plan = bank_plan()](uint64_t seed) {
    std::string text;
    for (const Trace& trace : search_bank(*plan, seed, 10, {})) text += to_text(events_to_json(trace.story.events));
    return text;
  };
  EXPECT_EQ(text_for(1), text_for(1));
  EXPECT_NE(text_for(1), text_for(100));
}

TEST(GeneratedStories, UseEverythingButWhatIsTurnedOff) {
  const auto names_in = [](const Plan& plan, const StorySettings& settings) {
    std::set<std::string> names;
    for (const Trace& trace : search_bank(plan, 1, 20, settings)) {
      for (const Event& event : trace.story.events) names.insert(event.name);
    }
    return names;
  };
  EXPECT_THAT(names_in(*bank_plan(), {}), ElementsAre("balance", "crash", "deposit", "greet", "open", "ping", "slow"));
  EXPECT_THAT(names_in(*bank_plan(R"({"operations": {"open": {"weight": 0}}})"), {.faults = false}),
              ElementsAre("greet", "ping"));
}

TEST(Tours, WriteSomethingBeforeTheyRead) {
  const auto plan = bank_plan(R"({"faults": null, "state": {"total": {"send": "total"}}})");
  Knowledge knowledge;
  for (const Trace& trace : search_bank(*plan, 1, 20, {}))
    knowledge.learn(trace.story.events, trace.contexts, trace.experiences, false);
  knowledge.study_constraints({"CHECK (name <> 'platinum')"});
  size_t greetings = 0;
  for (uint64_t seed = 1; seed <= 20; ++seed) {
    Draft draft(*plan, {}, knowledge, seed);
    draft.arguments.choose_themes(true);
    Script script(draft);
    if (!script.open_with_tour()) continue;
    const RefusingOld old;
    draft.catch_up(old);
    for (std::string before; script.size() > 0;) {
      const Event event = script.take().event;
      script.name(event.id);
      if (event.name == "greet") {
        EXPECT_EQ(before, "deposit");
        ++greetings;
      }
      before = event.name;
    }
  }
  EXPECT_GT(greetings, 0U);
}

TEST(Recipes, MostlyKeepANameUntilTheStoryHasUsedIt) {
  const auto plan = bank_plan();
  const Knowledge knowledge;
  const Events recipe = story_with(*plan, R"([{"op": "greet", "args": {"name": "Wilhelmina"}}])").events;
  size_t kept_at_first = 0;
  size_t used_twice = 0;
  for (uint64_t seed = 1; seed <= 100; ++seed) {
    Draft draft(*plan, {}, knowledge, seed);
    RefusingOld old;
    draft.catch_up(old);
    Script script(draft);
    const auto keeps_name = [&] {
      script.add_recipe(recipe, Script::Use::prepare);
      old.answer(draft, script.take().event);
      return draft.latest()->args == recipe.front().args;
    };
    if (!keeps_name()) continue;
    ++kept_at_first;
    if (keeps_name()) ++used_twice;
  }
  EXPECT_GT(kept_at_first, 70U);
  // Any argument is now and then given an earlier value on purpose.
  EXPECT_LT(used_twice, 40U);
}

// Old has been paid a few times in either way, and each way makes a call of its own.
class Payments {
 public:
  Payments() {
    for (size_t round = 0; round < 3; ++round) {
      learn({pay("card")}, {.succeeded = true, .changed_state = true, .points = {{"bank", "POST /charges"}}});
      learn({pay("credit")}, {.succeeded = true, .changed_state = true, .points = {{"db", "UPDATE wallets"}}});
    }
  }

  static Event pay(const std::string& method) {
    return {.kind = Event::Kind::operation, .name = "pay", .args = {{"method", method}, {"amount", 5}}};
  }

  void learn(const Events& events, const Experience& of_each) {
    const std::vector experiences(events.size(), of_each);
    knowledge_.learn(events, contexts_of(*plan_, events, experiences), experiences, false);
  }

  Events overlap_around(const Event& operation, uint64_t seed) const {
    Draft draft(*plan_, {}, knowledge_, seed);
    const RefusingOld old;
    draft.catch_up(old);
    return {JunctionPicker(draft, true).begin_around(operation, true).value(), draft.planned.front()};
  }

 private:
  std::shared_ptr<const Plan> plan_ = plan_from(R"({
    "service": {"driver": "http", "run": ["shop"]}, "story": {"overlaps": true},
    "operations": {"pay": {"args": {"method": ["card", "credit"], "amount": "integer"}, "send": "POST /pay"}}})");
  Knowledge knowledge_;
};

TEST(Overlaps, HoldACallThatTheRequestWillMake) {
  const Payments payments;
  for (uint64_t seed = 1; seed <= 20; ++seed) {
    EXPECT_EQ(payments.overlap_around(Payments::pay("card"), seed).front().overlap->hold->at.link, "bank");
    EXPECT_EQ(payments.overlap_around(Payments::pay("credit"), seed).front().overlap->hold->at.link, "db");
  }
}

TEST(Overlaps, FavourTheVerySameRequestUntilItHasHadAGoodTry) {
  Payments payments;
  const auto count_copies = [&] {
    size_t copies = 0;
    for (uint64_t seed = 1; seed <= 200; ++seed) {
      const Events events = payments.overlap_around(Payments::pay("card"), seed);
      if (is_same_request(events[0], events[1])) ++copies;
    }
    return copies;
  };
  EXPECT_GT(count_copies(), 160U);
  Events tried(2, Payments::pay("card"));
  tried.front().overlap.emplace();
  payments.learn(tried, {.succeeded = false});
  EXPECT_GT(count_copies(), 160U);
  payments.learn(tried, {.succeeded = true});
  EXPECT_LT(count_copies(), 140U);
}

TEST(FollowUps, TryThreeDifferentChoicesAtMost) {
  const auto plan = bank_plan(R"({"operations": {"balance": {"args": {"in": {"enum": ["a", "b", "c", "d", "e"]}}}}})");
  const Knowledge knowledge;
  size_t most = 0;
  for (uint64_t seed = 1; seed <= 50; ++seed) {
    Draft draft(*plan, {}, knowledge, seed);
    RefusingOld old;
    draft.catch_up(old);
    old.answer(draft, draft.draw(*plan->find_operation("open")).value());
    std::set<std::string> tried;
    for (auto event = draft.draw(*plan->find_operation("balance")); event; event = choose_follow_up(draft, 100)) {
      ASSERT_TRUE(tried.insert(to_text(event->args["in"])).second);
      old.answer(draft, *event);
    }
    most = std::max(most, tried.size());
  }
  EXPECT_EQ(most, 3U);
}

TEST(GeneratedStories, FollowWhenPickAndUntil) {
  const auto plan = bank_plan(R"({"faults": null, "state": {"total": {"send": "total", "view": ".value"}},
    "operations": {"ping": {"when": ".state.total > 0"}, "greet": {"args": {"name": {"pick": "[.state.total | tostring]"}}}},
    "story": {"until": ".state.total >= 300"}})");
  for (const Trace& trace : search_bank(*plan, 1, 10, {.length = 500})) {
    int total = 0;
    for (const Event& event : trace.story.events) {
      EXPECT_LT(total, 300);
      EXPECT_TRUE(event.name != "ping" || total > 0);
      EXPECT_TRUE(event.name != "greet" || event.args["name"] == std::to_string(total));
      total += event.args.value("amount", 0);
    }
    EXPECT_TRUE(trace.met_until);
  }
}

}  // namespace
}  // namespace ordeal::test
