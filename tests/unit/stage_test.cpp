#include "io/loop.hpp"
#include "side/real_stage.hpp"
#include "support.hpp"

namespace ordeal::test {
namespace {

// The first mask is the side's folder, which tells one pair from another.
std::string folder_used_for(RealStage& stage, const Needs& needs) {
  EXPECT_FALSE(stage.open({}, needs, std::nullopt));
  std::string folder = stage.side(Role::old_side).masks().front().text;
  stage.close({});
  return folder;
}

TEST(Stage, KeepsAWarmPairFromStoriesThatRestartUnlessThereIsOneJob) {
  const auto plan = plan_from(R"({"service": {"driver": "exec", "run": ["true"], "wipe": {"run": "true"}},
                                  "operations": {"go": {"send": {"args": []}}}})");
  const Loop loop;
  for (const bool overlap : {true, false}) {
    RealStage stage(*plan);
    stage.allow({.wipe = true, .overlap = overlap});
    const std::string warm = folder_used_for(stage, {});
    const std::string restarted = folder_used_for(stage, {.restart = true});
    EXPECT_EQ(restarted != warm, overlap);
    EXPECT_EQ(folder_used_for(stage, {}), warm);
    EXPECT_EQ(folder_used_for(stage, {.restart = true}), restarted);
  }
}

}  // namespace
}  // namespace ordeal::test
