#include "core/bytes.hpp"
#include "fakes.hpp"
#include "observing.hpp"
#include "seeded.hpp"

namespace ordeal::test {
namespace {

// Rich in what the comparison treats specially.
std::string any_word() {
  static const Texts words{"a",
                           "id",
                           "list",
                           "",
                           "status",
                           "error",
                           "failure",
                           "é\n\"",
                           "{{port}}",
                           "// /*",
                           "<id 1>",
                           "aaaaaaaa-0000-4000-8000-000000000000",
                           "x/bbbbbbbb-0000-7000-8000-000000000000",
                           "cccccccc-0000-4000-8000-000000000000"};
  return words.at(static_cast<size_t>(any_below(static_cast<int>(words.size()))));
}

Json any_json(int depth) {
  const int kind = any_below(depth > 0 ? 11 : 7);
  switch (kind) {
    case 0: return nullptr;
    case 1: return any_below(2) == 1;
    case 2: return *rc::gen::arbitrary<int64_t>();
    case 3: return *rc::gen::arbitrary<double>();
    case 4: return long_number("10000000000000000000000" + std::to_string(any_below(10)));
    case 5: return any_word();
    case 6: return bytes_to_json(*rc::gen::arbitrary<std::string>());
    default: break;
  }
  Json whole = kind % 2 == 0 ? Json::array() : Json::object();
  for (int left = any_below(5); left > 0; --left) {
    Json part = any_json(depth - 1);
    (whole.is_array() ? whole.emplace_back() : whole[any_word()]) = std::move(part);
  }
  return whole;
}

// Any list of events is a story, so these pay no heed to sense.
Events any_bank_events() {
  Events events;
  for (int id = 0, length = 10 + any_below(40); id < length; ++id) {
    const Json account = object_of("account", make_reference(any_below(4)));
    const char* fault = any_below(2) == 0 ? "crash" : "slow";
    switch (id < 3 ? 0 : any_below(10)) {
      case 0: events.push_back(Event::operation("open", Json::object(), id)); break;
      case 1:
      case 2: events.emplace_back(Event::operation("deposit", account)).args["amount"] = any_below(400); break;
      case 3:
      case 4: events.push_back(Event::operation("balance", account)); break;
      case 5: events.push_back(Event::operation("ping")); break;
      case 6: events.push_back(Event::fault(fault)); break;
      case 7: events.push_back(Event::clear(fault)); break;
      case 8: events.push_back(Event::clear("")); break;
      default: events.push_back(Event::pause_for(std::chrono::milliseconds(any_below(5000))));
    }
  }
  return events;
}

TEST(Properties, AShrunkStoryKeepsItsSignatureAndLosesItWithoutAnyOneEvent) {
  const auto plan = bank_plan();
  FakeStage stage({"rich", "forgets", "stuck"});
  const auto signature = [&](const Events& events) {
    return verdict_on(*plan, stage, events).mismatch.value_or(Mismatch()).signature.text();
  };
  expect_property(100, [&] {
    const Events events = any_bank_events();
    const std::string wanted = signature(events);
    RC_PRE(!wanted.empty());
    Trials trials(replayer_on(*plan, stage), 1);
    const Events shrunk = shrink_story(*plan, trials, events, verdict_on(*plan, stage, events), {}).events;
    RC_LOG() << to_text(events_to_json(shrunk));
    RC_ASSERT(signature(shrunk) == wanted);
    for (ptrdiff_t at = 0; at < std::ssize(shrunk); ++at) {
      Events fewer = shrunk;
      fewer.erase(fewer.begin() + at);
      RC_ASSERT(signature(fewer) != wanted);
    }
  });
}

TEST(Properties, AValueNeverDiffersFromItself) {
  for (const char* rules : {"[]", R"([{"at": ".outcome", "alias": true}])", R"([{"at": "..a", "literal": true}])",
                            R"([{"at": "..*", "unordered": true}, {"at": "..id", "alias": "family"}])",
                            R"([{"at": "..*", "unordered": 2}, {"at": ".outcome", "tolerance": {"rel": 0.1}}])",
                            R"([{"at": "..*", "additive": true}, {"at": ".outcome", "replace": ["a+", "b"]}])"}) {
    SCOPED_TRACE(rules);
    expect_property(100, [&] {
      Comparison comparison(rules);
      for (size_t position = 1; position <= 3; ++position) {
        const Json observation = object_of("outcome", any_json(3));
        RC_LOG() << to_text(observation) << '\n';
        RC_ASSERT(paths_of(comparison.comparer.compare(
                      step_of(comparison.event, observation, observation, position))) == Texts());
      }
    });
  }
}

TEST(Properties, AValueSurvivesBeingWrittenAndRead) {
  expect_property(300, [] {
    const Json value = any_json(4);
    RC_ASSERT(same_value(json(to_text(value)), value));
    RC_ASSERT(to_text(json(to_pretty_text(value))) == to_text(value));
  });
}

TEST(Properties, AStorySurvivesBeingSavedAndRead) {
  const auto plan = bank_plan();
  expect_property(100, [&] {
    Story story{.plan = any_word(),
                .about = any_word(),
                .seed = *rc::gen::arbitrary<uint64_t>(),
                .self = any_below(2) == 1,
                .swap = any_below(2) == 1,
                .events = any_bank_events(),
                .known = {Signature::from_text(any_word())}};
    Event& last = story.events.emplace_back(Event::operation("greet", object_of("name", any_json(3)), any_word()));
    last.expect = object_of("outcome", any_json(3));
    const std::string saved = to_pretty_text(story_to_json(story));
    const Story read = story_from(*plan, saved);
    RC_ASSERT(to_pretty_text(story_to_json(read)) == saved);
    RC_ASSERT(read.seed == story.seed);
    RC_ASSERT(std::ranges::equal(read.events, story.events, [](const Event& left, const Event& right) {
      return left.kind == right.kind && left.name == right.name && left.wait == right.wait &&
             same_value(left.id, right.id) && same_value(left.args, right.args) &&
             same_value(left.expect, right.expect);
    }));
  });
}

}  // namespace
}  // namespace ordeal::test
