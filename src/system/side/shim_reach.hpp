#pragma once

#include <sys/types.h>

#include <string>

// Whether a preloaded library gets between a program and the kernel. Each gives the reason why not, or nothing.
namespace ordeal {

// What /proc/PID/maps calls the page.
constexpr const char* shim_page_name = "ordeal-page";

std::string obstacle_in_program(const std::string& file);
std::string obstacle_in_process(pid_t process);

}  // namespace ordeal
