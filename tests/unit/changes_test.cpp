// What one example of a change covers, and what it must not.

#include "changes/alignment.hpp"
#include "changes/change.hpp"
#include "seeded.hpp"
#include "support.hpp"

namespace ordeal::test {
namespace {

// "[OLD, NEW]"
Mismatch mismatch_between(const char* pair, Path path = {"outcome", "value"}) {
  const Json values = json(pair);
  Mismatch mismatch{.path = std::move(path)};
  mismatch.values.old_side = values[0];
  mismatch.values.new_side = values[1];
  mismatch.signature = Signature("get", format_path(mismatch.path),
                                 {std::string(type_name(values[0])), std::string(type_name(values[1]))});
  return mismatch;
}

struct Family {
  const char* example;
  std::vector<const char*> covered;
  std::vector<const char*> not_covered;
};

TEST(Changes, AnExampleCoversItsFamilyAlone) {
  const std::vector<Family> table{
      {"[66, 67]", {"[1000, 1001]", "[5, 4]"}, {"[66, 68]", "[66, -67]"}},
      {"[0.66, 0.67]", {"[12.3, 12.31]", "[5, 4.99]"}, {"[12.3, 12.4]", "[1, 2]"}},
      {R"(["0.66", "0.67"])", {R"(["9.99", "10.00"])"}, {R"(["1.00", "2.00"])", R"(["1.00", "free"])"}},
      {"[0.3, 0.30000000000000004]", {"[1000.1, 1000.1000000000001]"}, {"[0.3, 0.31]"}},
      {"[100, 50]", {"[70, 20]"}, {"[100, 60]", "[100, 150]", "[200, 100]"}},
      {"[12345678901234567890123, 12345678901234567890124]",
       {},
       {"[12345678901234567890123, 12345678901234567890200]"}},
      {R"(["a\r\nb", "a\nb"])", {R"(["1\r\n2\r\n", "1\n2\n"])"}, {R"(["1\r\n2", "1\n3"])", R"(["1\r\n2", "12"])"}},
      {R"(["pay 1,000.00", "pay 1000.00"])",
       {R"(["1,234,567.10 due", "1234567.10 due"])"},
       {R"(["1,000.00", "100.00"])"}},
      {R"(["page 1 of a", "page 2 of a"])", {R"(["page 1 of b", "page 2 of b"])"}, {R"(["page 10", "page 20"])"}},
      {R"(["Ann@X.com", "ann@x.com"])", {R"(["BOB", "bob"])"}, {R"(["Bob", "rob"])"}},
      {R"(["open", "draft"])", {}, {R"(["open", "void"])", R"(["paid", "draft"])"}},
      {R"(["/Items/<id 1>", "/items/<id 1>"])",
       {R"(["/Items/<id 4>", "/items/<id 4>"])"},
       {R"(["/Items/<id 4>", "/items/<id 5>"])", R"(["<id 4>", "<id 5>"])"}},
      {R"(["/items/<id 1>", "/items/<id 1>/"])",
       {R"(["/items/<id 4>", "/items/<id 4>/"])"},
       {R"(["/items/<id 4>", "/items/<id 5>/"])", R"(["<id 4>", "<id 5>"])"}},
      {R"(["/items/<id 1>", "/shops/<id 2>/items/<id 1>"])",
       {R"(["/items/<id 4>", "/shops/<id 3>/items/<id 4>"])"},
       {R"(["/items/<id 4>", "/shops/<id 3>/items/<id 5>"])"}},
      {R"(["<id 1>", "<id 2>"])", {R"(["<id 7>", "<id 4>"])"}, {R"(["<id 7>", "none"])"}},
      {R"([7, "7"])", {R"([80, "80"])"}, {R"([80, "81"])"}},
      {R"([["a"], ["a", "guest"]])",
       {R"([[], ["guest"]])"},
       {R"([["a"], ["a", "admin"]])", R"([[], ["guest", "guest"]])", R"([["guest"], []])"}},
  };
  for (const Family& family : table) {
    const Change change(mismatch_between(family.example));
    EXPECT_TRUE(change.covers(mismatch_between(family.example))) << family.example;
    for (const char* pair : family.covered)
      EXPECT_TRUE(change.covers(mismatch_between(pair))) << family.example << pair;
    for (const char* pair : family.not_covered)
      EXPECT_FALSE(change.covers(mismatch_between(pair))) << family.example << pair;
  }
}

TEST(Changes, AFormDoesNotCoverTheIdOfAnotherThing) {
  const Change change(mismatch_between(R"(["/items/<id 1>", "/items/<id 1>?t=8391"])"), {}, true);
  EXPECT_TRUE(change.covers(mismatch_between(R"(["/items/<id 4>", "/items/<id 4>?t=77"])")));
  EXPECT_FALSE(change.covers(mismatch_between(R"(["/items/<id 4>", "/items/<id 5>?t=77"])")));
}

TEST(Changes, AnExtraCallIsKnownByItsRouteLessTheStorysData) {
  const auto calling = [](const std::string& path) {
    return mismatch_between((R"([[], [{"method": "POST", "path": ")" + path + "\"}]]").c_str(), {"effects", "bank"});
  };
  const Change change(calling("/audit/ann/7"), {Event::operation("pay", json(R"({"user": "ann"})"))});
  EXPECT_TRUE(change.covers(calling("/audit/bob/12")));
  EXPECT_FALSE(change.covers(calling("/charge/ann/7")));
}

TEST(Changes, OutsideAnEnvelopeItIsTheReasonThatCounts) {
  const auto because = [](const char* reason) {
    Mismatch mismatch = mismatch_between(R"(["eyJa", "eyJb"])");
    mismatch.outside = reason;
    return mismatch;
  };
  const Change change(because("exp: it is 60 minutes later than old's"));
  EXPECT_TRUE(change.covers(because("exp: it is 61 minutes later than old's")));
  EXPECT_FALSE(change.covers(because("exp: it is 8760 hours later than old's")));
  EXPECT_FALSE(change.covers(because(R"(role: "admin", where old has "user")")));
}

TEST(Changes, TheEditsOfAnyTwoTextsExplainThem) {
  expect_property(300, [] {
    const auto any_text = [] {
      std::string text;
      for (int left = any_below(8); left > 0; --left)
        text += std::array{"a", "ab", "1", ",", " ", "\r\n", "\n", "é"}.at(any_below(8));
      return text;
    };
    const std::string one = any_text();
    const std::string other = any_text();
    const TextEdits edits = edits_between(one, other);
    RC_ASSERT(edits.empty() || edits_explain(edits, one, other));
  });
}

TEST(Aligning, TheItemsThatWereTakenOutAreTheOnesLeftOver) {
  expect_property(200, [] {
    std::vector<size_t> kept;
    const size_t longer = any_below(12);
    for (size_t at = 0; at < longer; ++at) {
      if (any_below(3) > 0) kept.push_back(at);
    }
    const ItemDistance distance = [&](size_t at, size_t place) -> size_t { return kept[at] == place ? 0 : 1; };
    RC_ASSERT(align_in_order(kept.size(), longer, distance) == kept);
    RC_ASSERT(align_in_any_order(kept.size(), longer, distance) == kept);
  });
}

}  // namespace
}  // namespace ordeal::test
