#pragma once

#include "compare/step.hpp"
#include "core/result.hpp"
#include "play/references.hpp"
#include "play/side.hpp"

namespace ordeal {

// An operation as one side performed it.
struct Performed {
  const Call& call;
  const Json& args;  // with this side's own value for each reference
};

// Turns what one side does into observations: effects, probes, views and yields.
class Observer {
 public:
  Observer(const Plan& plan, Side& side, const Json& vars) : plan_(plan), side_(side), vars_(vars) {}

  // Fills in `observation` once the event itself is done. `performed` is null unless it was an operation.
  void observe(Observation& observation, Reply reply, const Step& step, const Performed* performed, bool with_probes);
  // The same for the first operation of an overlap. State and effects are left for the second.
  void observe_reply(Observation& observation, Reply reply, const Step& step, const Performed* performed);
  // The state before any event.
  void observe_start(Observation& observation, const Step& step);
  // Asks one probe, if this side has it. Gives how that ended.
  Outcome ask(Observation& observation, const Probe& probe, bool again);
  // Adds the calls and notifications since recording was resumed. Gives whether there were any.
  bool add_late_effects(Observation& observation);

  const Yields& yields() const { return yields_; }
  // Whether each probe has succeeded.
  std::map<std::string, Tally::Use> probe_uses() const;

 private:
  void take_yields(const Json& seen, const Step& step, const Performed& performed);
  // Gives whether all of them were there to be asked.
  bool ask_all(Observation& observation, bool again);
  void observe_until_quiet(Observation& observation, const Step& step);
  void place(Observation& observation, const Path& at, Reply reply, const std::optional<Query>& view);

  const Plan& plan_;
  Side& side_;
  const Json& vars_;
  Yields yields_{plan_.secrets};
  Json unviewed_;  // the observation before any view, while a `yields` needs it
  std::map<const Probe*, Tally::Use> probe_uses_;
  Tally::Use quiet_use_;
  bool probes_make_calls_ = false;  // on links that are recorded
};

}  // namespace ordeal
