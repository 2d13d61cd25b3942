#pragma once

#include "plan/plan.hpp"

// When the requests of several events may be sent at once.
namespace ordeal {

// The protocol answers in order, and nothing is observed or decided between one event and the next.
bool allows_pipelining(const Plan& plan);
// The event is one request on the main connection, which needs no other's reply and whose reply no other needs.
bool may_be_pipelined(const Plan& plan, const Event& event);

}  // namespace ordeal
