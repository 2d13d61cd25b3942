#include "side/real_stage.hpp"

#include "core/bytes.hpp"
#include "core/json_text.hpp"
#include "side/real_side.hpp"

namespace ordeal {
namespace {

// Worlds that start the service differently each keep their own pairs, up to this many.
constexpr size_t most_spare_pairs = 6;
// Milliseconds in 32 bits wrap after 24 days, which fresh processes would not reproduce.
constexpr Duration oldest_spare_pair = std::chrono::days(20);

std::vector<const Program*> programs_in(const Plan& plan, const Story& story) {
  std::vector programs{&plan.programs[story.program_for(Role::old_side)],
                       &plan.programs[story.program_for(Role::new_side)]};
  for (const Link& link : plan.links) {
    if (link.program) programs.push_back(&*link.program);
  }
  return programs;
}

bool lost_its_port(const StartFailure& failure) {
  const std::string log = to_lower(failure.log);
  return log.find("already in use") != std::string::npos || log.find("eaddrinuse") != std::string::npos;
}

bool starts_by_seed(const Program* program) {
  return program->seed_random || program->start_reads(Template::Hole::Source::seed);
}

// The next story's seed and time are not known yet, and a shared dependency serves one pair at a time.
bool can_start_early(const Plan& plan, const Story& story) {
  const auto stub_reads_seed = [](const Link& link) {
    return std::ranges::any_of(link.stub,
                               [](const auto& stub) { return stub.reply.reads(Template::Hole::Source::seed); });
  };
  return !plan.needs_one_job() && !plan.has_clock() && std::ranges::none_of(programs_in(plan, story), starts_by_seed) &&
         std::ranges::none_of(plan.links, stub_reads_seed);
}

void for_both_at_once(const std::function<void(Role)>& work) {
  Task other([&] { work(Role::new_side); });
  work(Role::old_side);
  other.join();
}

}  // namespace

// What a story needs started.
struct RealStage::Order {
  Story header;
  Json vars;
  Needs needs;
  std::optional<Role> only;

  std::string text() const {
    return to_text({vars, needs.upgrade, needs.watched_disks, header.self, header.swap, only ? role_name(*only) : ""});
  }
};

// A pair that is being started for a story that has not come yet.
struct RealStage::Early {
  Order order;
  Pair pair;
  std::optional<StartFailure> failure;
  std::optional<Task> task;
};

bool can_reuse_processes(const Plan& plan, const Story& story) {
  return std::ranges::all_of(both_roles,
                             [&](Role role) { return plan.programs[story.program_for(role)].wipe.has_value(); }) &&
         std::ranges::none_of(programs_in(plan, story), starts_by_seed);
}

RealStage::RealStage(const Plan& plan, PreparedFolders* prepared) : plan_(plan), prepared_(prepared) {}
RealStage::~RealStage() = default;

std::string RealStage::recipe_for(const Order& order) const {
  const Story& story = order.header;
  std::string recipe =
      std::string(role_name(story.program_for(Role::old_side))) + role_name(story.program_for(Role::new_side));
  for (const Program* program : programs_in(plan_, story)) {
    if (plan_.worlds.size() == 1) break;
    for (const Template* part : program->start_templates()) recipe += to_text(part->expand({.vars = &order.vars}));
  }
  // A restart undoes all that a runtime has compiled and cached, which makes it several times slower for a long while.
  // So stories that restart have a pair to themselves, and the other stays warm.
  if (order.needs.restart && shortcuts_.overlap && !plan_.needs_one_job()) recipe += " restarts";
  return recipe;
}

std::optional<StartFailure> RealStage::open(const Story& story, const Needs& needs, std::optional<Role> only) {
  const Order order{story.with_events({}), plan_.vars_for(story), needs, only};
  ignores_now_ = story.now && !plan_.has_clock();
  const bool reusable =
      shortcuts_.reuse && !needs.watched_disks && !needs.upgrade && !only && can_reuse_processes(plan_, story);
  const std::string recipe = reusable ? recipe_for(order) : "";
  is_reused_ = reusable && take_spare(recipe, order);
  if (!is_reused_) {
    // An idle pair would share the dependency with the new one.
    if (plan_.needs_one_job()) spare_.clear();
    if (auto failure = start_fresh(order)) return failure;
    current_.recipe = recipe;
  }
  agree_on_skipping();
  // Two stories in a row that needed the same are taken as a sign of a third.
  const bool is_habit = !reusable && std::exchange(last_order_, order.text()) == order.text();
  if (is_habit && !early_ && shortcuts_.overlap && can_start_early(plan_, story)) {
    early_ = std::make_unique<Early>();
    early_->order = order;
    early_->task.emplace([this, &early = *early_] { early.failure = start_pair(early.pair, early.order); });
  }
  return std::nullopt;
}

bool RealStage::take_spare(const std::string& recipe, const Order& order) {
  const auto found = std::ranges::find(spare_, recipe, &Pair::recipe);
  if (found == spare_.end()) return false;
  current_ = std::move(*found);
  spare_.erase(found);
  PerSide<bool> wiped;
  for_both_at_once([&](Role role) { wiped[role] = current_.sides[role]->reuse(order.vars, order.header); });
  return wiped.old_side && wiped.new_side;
}

std::optional<StartFailure> RealStage::start_fresh(const Order& order) {
  retire(std::exchange(current_, {}));
  if (early_ && shortcuts_.overlap && early_->order.text() == order.text()) {
    const std::unique_ptr<Early> early = std::move(early_);
    early->task->join();
    if (!early->failure) {
      current_ = std::move(early->pair);
      for (const Role role : both_roles) {
        if (current_.sides[role]) current_.sides[role]->set_story(order.vars, order.header);
      }
      return std::nullopt;
    }
  }
  constexpr int most_starts = 3;
  std::optional<StartFailure> failure;
  for (int starts = 0; starts < most_starts && (starts == 0 || (failure && lost_its_port(*failure))); ++starts) {
    failure = start_pair(current_, order);
  }
  return failure;
}

std::optional<StartFailure> RealStage::start_pair(Pair& pair, const Order& order) {
  pair = {};
  const Story& story = order.header;
  PerSide<std::optional<StartFailure>> failures;
  for_both_at_once([&](Role role) {
    if (order.only.value_or(role) != role) return;
    const Role first = story.program_for(order.needs.upgrade ? Role::old_side : role);
    pair.sides[role] = std::make_unique<RealSide>(plan_, role, first, story.program_for(role));
    if (order.needs.watched_disks) pair.sides[role]->watch_disks();
    failures[role] = pair.sides[role]->start(order.vars, story, shortcuts_.reuse ? prepared_ : nullptr);
  });
  return failures.old_side ? failures.old_side : failures.new_side;
}

// Its processes die all at once, and if the next story may overlap them, while that runs.
void RealStage::retire(Pair pair) {
  if (!pair.sides.old_side && !pair.sides.new_side) return;
  for (const Role role : both_roles) {
    if (pair.sides[role]) std::ranges::for_each(pair.sides[role]->services(), &Service::abandon);
  }
  if (shortcuts_.overlap && !plan_.needs_one_job()) dying_ = std::move(pair);
}

void RealStage::close() {
  current_.skipped += skipped();
  if (!current_.recipe.empty() && current_.skipped < oldest_spare_pair) spare_.push_front(std::exchange(current_, {}));
  if (spare_.size() > most_spare_pairs) spare_.pop_back();
  retire(std::exchange(current_, {}));
}

void RealStage::discard() {
  early_.reset();
  current_ = {};
  dying_ = {};
  spare_.clear();
}

Duration RealStage::skipped() const {
  const auto of = [&](Role role) { return current_.sides[role] ? current_.sides[role]->skipped() : Duration(); };
  return std::max(of(Role::old_side), of(Role::new_side));
}

std::vector<std::string> RealStage::remarks() const {
  std::vector<std::string> remarks;
  if (ignores_now_) remarks.emplace_back("a story's `now` does nothing unless the plan has `virtual_time`");
  for (const Role role : both_roles) {
    if (!current_.sides[role]) continue;
    for (const Service* service : current_.sides[role]->services()) {
      if (std::string remark = service->shim_remark(); !remark.empty()) remarks.push_back(std::move(remark));
    }
  }
  return remarks;
}

Side& RealStage::side(Role role) { return *current_.sides[role]; }

// A side that skipped a wait would then sit through the other's too, and see it twice. So both skip, or neither.
void RealStage::agree_on_skipping() {
  const auto can_skip = [&](Role role) { return !current_.sides[role] || current_.sides[role]->can_skip_waits(); };
  const bool skips = shortcuts_.skip && std::ranges::all_of(both_roles, can_skip);
  for (const Role role : both_roles) {
    if (current_.sides[role]) current_.sides[role]->skip_waits(skips);
  }
}

// In real time the quicker side waits for the slower one, and its clock runs on meanwhile.
void RealStage::level_clocks() {
  constexpr Duration negligible = std::chrono::milliseconds(10);
  for (const Role role : both_roles) {
    RealSide& side = *current_.sides[role];
    if (side.can_skip_waits() && skipped() - side.skipped() > negligible) side.pass_time(skipped() - side.skipped());
  }
}

void RealStage::together(const std::function<void(Role)>& work) {
  for_both_at_once(work);
  if (!plan_.programs.old_side.virtual_time && !plan_.programs.new_side.virtual_time) return;
  level_clocks();
  agree_on_skipping();  // an upgrade may have changed it
}

void RealStage::rest(Duration duration) { sleep_for(duration); }

}  // namespace ordeal
