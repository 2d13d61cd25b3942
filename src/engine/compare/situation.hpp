#pragma once

#include "compare/step.hpp"

namespace ordeal {

// What sets a step apart from others of its operation. That old varies in one situation says nothing of another.
struct StepSituation {
  std::vector<std::string> world;   // "mode=demo"
  std::vector<std::string> others;  // the kind of each argument, "sort=price" or "limit>3", and "during FAULT"

  StepSituation(const Plan& plan, const Step& step, const Json& vars);

  // As an envelope's `for` names it. State is what all earlier events have made it, so only the world counts there.
  std::string text(bool of_state) const;
};

}  // namespace ordeal
