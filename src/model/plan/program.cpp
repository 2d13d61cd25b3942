#include "plan/program.hpp"

namespace ordeal {

bool Poll::is_met_by(const Reply& reply) const {
  return until ? until->holds(QueryInput(object_of("outcome", reply.value))) : reply.outcome.is_success();
}

bool Wipe::is_met_by(const Reply& reply) const {
  const Json& code = member_or_null(reply.value, reply.value.contains("exit") ? "exit" : "status");
  return reply.outcome.is_success() || (!reply.outcome.is_failure() && std::ranges::count(allowed, code) > 0);
}

std::vector<const Template*> Program::start_templates() const {
  std::vector<const Template*> parts{&env};
  for (const auto* part : {&run, &address, &cwd, &prepare}) {
    if (*part) parts.push_back(&**part);
  }
  for (const StartFile& file : files) parts.insert(parts.end(), {&file.path, &file.content});
  for (const Worker& worker : workers) {
    parts.insert(parts.end(), {&worker.run, &worker.env});
    if (worker.cwd) parts.push_back(&*worker.cwd);
  }
  return parts;
}

bool Program::start_reads(Template::Hole::Source source) const {
  return std::ranges::any_of(start_templates(), [&](const Template* part) { return part->reads(source); });
}

}  // namespace ordeal
