// Properties that are tried on the same cases in every run.
#pragma once

#include <rapidcheck.h>

#include "support.hpp"

namespace ordeal::test {

// The seed is fixed here, so that a failure repeats however the tests are run.
template <typename Property>
void expect_property(int cases, const Property& property) {
  const rc::detail::TestParams settings{.seed = 1, .maxSuccess = cases};
  const auto result = rc::detail::checkTestable(property, rc::detail::TestMetadata(), settings);
  std::ostringstream message;
  rc::detail::printResultMessage(result, message);
  EXPECT_TRUE(result.template is<rc::detail::SuccessResult>()) << message.str();
}

inline int any_below(int bound) { return *rc::gen::resize(rc::kNominalSize, rc::gen::inRange(0, bound)); }

}  // namespace ordeal::test
