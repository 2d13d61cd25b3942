// The public API, used as another project's tests would use it.
#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <unistd.h>

#include <filesystem>

#include "ordeal/ordeal.hpp"

namespace {

class Library : public testing::Test {
 protected:
  void TearDown() override { std::filesystem::remove_all(out); }

  ordeal::Summary fuzz_orders(const std::string& bug, size_t stories) const {
    return ordeal::fuzz(ORDEAL_SOURCE_DIR "/plans/orders.json",
                        {.vars = {{"bug", bug}, {"bin", ORDEAL_BUILD_DIR "/examples"}},
                         .seed = 1,
                         .stories = stories,
                         .max_findings = 1,
                         .jobs = 1,
                         .out = out});
  }

  std::filesystem::path out = testing::TempDir() + "ordeal-library-test-" + std::to_string(getpid());
};

TEST_F(Library, PassesTheCorrectRewrite) {
  const ordeal::Summary summary = fuzz_orders("none", 5);
  EXPECT_TRUE(summary.passed()) << summary.report;
  EXPECT_THAT(summary.json, testing::HasSubstr("no_divergence_observed"));
}

TEST_F(Library, FindsAPlantedBugAndReplaysIt) {
  const ordeal::Summary summary = fuzz_orders("stuck_timeout", 100);
  EXPECT_EQ(summary.exit_code, 1);
  EXPECT_EQ(summary.findings, 1U);
  EXPECT_THAT(summary.report, testing::HasSubstr("attempted 5 / reproduced 5"));

  EXPECT_EQ(ordeal::replay(out, {.attempts = 1}).exit_code, 1);
  EXPECT_TRUE(ordeal::replay(out, {.vars = {{"bug", "none"}}, .attempts = 1}).passed());
}

TEST_F(Library, ReportsBadInputWithoutThrowing) {
  const ordeal::Summary summary = ordeal::fuzz(out / "missing.json");
  EXPECT_EQ(summary.exit_code, 2);
  EXPECT_THAT(summary.report, testing::HasSubstr("cannot read"));
}

}  // namespace
