// When a search has seen enough to be called a pass.

#include "triage/search_account.hpp"

#include "scripted_runner.hpp"

namespace ordeal::test {
namespace {

using namespace std::chrono_literals;

class SearchAccounts : public testing::Test {
 protected:
  SearchAccount::Next enter(const Scene& scene = {}, bool is_second_try = false) {
    const Story story = story_with(*desk.plan, big_deposit);
    return account.enter(desk.runner.play({desk.plan, story}, scene), is_second_try);
  }
  void enter_whole_stories(size_t count) {
    for (size_t done = 0; done < count; ++done) enter();
  }
  int exit_code(const SearchAccount::Ending& ending = {}) {
    account.close(ending);
    return desk.result().exit_code();
  }

  Desk desk;
  SearchAccount account{*desk.plan, desk.ledger, desk.archive, true};
};

TEST_F(SearchAccounts, WholeStoriesPassAndWhatWasNeverTriedIsListed) {
  enter();
  EXPECT_EQ(exit_code(), 0);
  EXPECT_THAT(desk.result().tally.untried(), testing::UnorderedElementsAre("balance", "greet", "crash", "slow"));
}

TEST_F(SearchAccounts, NoStoryIsNoPass) { EXPECT_EQ(exit_code(), 3); }

TEST_F(SearchAccounts, AShardThatWasStoppedIsNoPass) {
  enter_whole_stories(20);
  EXPECT_EQ(exit_code({.is_unfinished_shard = true}), 3);
}

TEST_F(SearchAccounts, TimeThatWentOnConfirmingIsNoPass) {
  enter_whole_stories(2);
  EXPECT_EQ(exit_code({.was_timed_out = true, .searching = 1s, .in_all = 10s}), 3);
}

TEST_F(SearchAccounts, AFewSlowStoriesAreASearch) {
  enter_whole_stories(2);
  EXPECT_EQ(exit_code({.was_timed_out = true, .searching = 9s, .in_all = 10s}), 0);
}

TEST_F(SearchAccounts, AStoryThatStartsOnItsSecondTryIsJudged) {
  enter_whole_stories(20);
  EXPECT_EQ(enter({.trouble = Scene::Trouble::no_start}), SearchAccount::Next::run_again);
  enter({}, true);
  EXPECT_EQ(exit_code(), 0);
}

TEST_F(SearchAccounts, AStoryThatNeverStartsIsNoPass) {
  enter_whole_stories(20);
  enter({.trouble = Scene::Trouble::no_start});
  enter({.trouble = Scene::Trouble::no_start}, true);
  EXPECT_EQ(exit_code(), 3);
}

TEST_F(SearchAccounts, TroubleOfOrdealsOwnEndsTheSearchWithItsCause) {
  enter_whole_stories(20);
  enter({.trouble = Scene::Trouble::broken});
  EXPECT_TRUE(account.is_hopeless());
  EXPECT_EQ(exit_code(), 3);
  EXPECT_THAT(desk.result().doubts, ElementsAre(HasSubstr("out of descriptors")));
}

}  // namespace
}  // namespace ordeal::test
