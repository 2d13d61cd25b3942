#pragma once

#include <string>

namespace ordeal {

// A file with the seccomp program that stops every call which can change a file or make it durable.
// Throws MachineryError where `why_no_disk_faults` has something to say.
int disk_filter();

// Empty if this kernel, and the container around ordeal, let that filter be used.
const std::string& why_no_disk_faults();

}  // namespace ordeal
