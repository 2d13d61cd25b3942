#include "side/real_stage.hpp"

#include "core/bytes.hpp"
#include "core/json_text.hpp"
#include "side/real_side.hpp"

namespace ordeal {
namespace {

// Worlds that start the service differently each keep a pair, up to this many.
constexpr size_t most_spare_pairs = 4;

std::vector<const Program*> programs_in(const Plan& plan, const Story& story) {
  std::vector<const Program*> programs;
  for (const Role role : both_roles) programs.push_back(&plan.programs[story.program_for(role)]);
  for (const Link& link : plan.links) {
    if (link.program) programs.push_back(&*link.program);
  }
  return programs;
}

bool lost_its_port(const StartFailure& failure) {
  const std::string log = to_lower(failure.log);
  return log.find("already in use") != std::string::npos || log.find("eaddrinuse") != std::string::npos;
}

}  // namespace

bool can_reuse_processes(const Plan& plan, const Story& story) {
  const auto depends_on_seed = [](const Program* program) {
    return program->start_reads(Template::Hole::Source::seed);
  };
  return std::ranges::all_of(both_roles,
                             [&](Role role) { return plan.programs[story.program_for(role)].wipe.has_value(); }) &&
         std::ranges::none_of(programs_in(plan, story), depends_on_seed);
}

RealStage::RealStage(const Plan& plan) : plan_(plan) {}
RealStage::~RealStage() = default;

std::string RealStage::recipe_for(const Story& story, const Json& vars) const {
  std::string recipe =
      std::string(role_name(story.program_for(Role::old_side))) + role_name(story.program_for(Role::new_side));
  for (const Program* program : programs_in(plan_, story)) {
    if (plan_.worlds.size() == 1) break;
    for (const Template* part : program->start_templates()) recipe += to_text(part->expand({.vars = &vars}));
  }
  return recipe;
}

std::optional<StartFailure> RealStage::open(const Story& story, bool upgrades, std::optional<Role> only) {
  const Json vars = plan_.vars_for(story);
  const bool reusable = may_reuse_ && !upgrades && !only && can_reuse_processes(plan_, story);
  const std::string recipe = reusable ? recipe_for(story, vars) : "";
  is_reused_ = reusable && take_spare(recipe, vars, story.seed);
  if (is_reused_) return std::nullopt;
  // An idle pair would share the dependency with the new one.
  if (plan_.needs_one_job()) spare_.clear();
  constexpr int most_starts = 3;
  std::optional<StartFailure> failure;
  for (int starts = 0; starts < most_starts && (starts == 0 || (failure && lost_its_port(*failure))); ++starts) {
    failure = start_pair(story, vars, upgrades, only);
  }
  if (!failure) current_.recipe = recipe;
  return failure;
}

bool RealStage::take_spare(const std::string& recipe, const Json& vars, uint64_t seed) {
  const auto found = std::ranges::find(spare_, recipe, &Pair::recipe);
  if (found == spare_.end()) return false;
  current_ = std::move(*found);
  spare_.erase(found);
  PerSide<bool> wiped;
  together([&](Role role) { wiped[role] = current_.sides[role]->reuse(vars, seed); });
  return wiped.old_side && wiped.new_side;
}

std::optional<StartFailure> RealStage::start_pair(const Story& story, const Json& vars, bool upgrades,
                                                  std::optional<Role> only) {
  current_ = {};
  PerSide<std::optional<StartFailure>> failures;
  together([&](Role role) {
    if (only.value_or(role) != role) return;
    const Role first = story.program_for(upgrades ? Role::old_side : role);
    current_.sides[role] = std::make_unique<RealSide>(plan_, role, first, story.program_for(role));
    failures[role] = current_.sides[role]->start(vars, story.seed);
  });
  return failures.old_side ? failures.old_side : failures.new_side;
}

void RealStage::close() {
  if (!current_.recipe.empty()) spare_.push_front(std::move(current_));
  if (spare_.size() > most_spare_pairs) spare_.pop_back();
  current_ = {};
}

void RealStage::discard() {
  current_ = {};
  spare_.clear();
}

Side& RealStage::side(Role role) { return *current_.sides[role]; }

void RealStage::together(const std::function<void(Role)>& work) {
  Task other([&] { work(Role::new_side); });
  work(Role::old_side);
  other.join();
}

void RealStage::rest(Duration duration) { sleep_for(duration); }

}  // namespace ordeal
