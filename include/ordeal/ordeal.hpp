// Runs ordeal from a C++ program, such as a GoogleTest test:
//
//   TEST(Rewrite, BehavesLikeTheOriginal) {
//     const ordeal::Summary summary = ordeal::fuzz("plans/orders.json", {.seed = 1, .stories = 100});
//     EXPECT_TRUE(summary.passed()) << summary.report;
//   }
//
// Link `ordeal::ordeal` into the executable itself, not into a library that it loads with dlopen: ordeal starts
// copies of the running program to watch over the services, and takes them over before main().
#pragma once

#include <chrono>
#include <cstdint>
#include <map>
#include <optional>
#include <string>

namespace ordeal {

// Each has the meaning and the default of the command's flag. New ones are only ever added at the end.
struct Options {
  std::map<std::string, std::string> vars{};  // --set
  std::optional<uint64_t> seed{};
  std::optional<size_t> stories{};
  std::optional<std::chrono::milliseconds> time{};
  std::optional<size_t> max_findings{};
  size_t attempts = 5;
  size_t jobs = 0;
  std::string out{};
};

struct Summary {
  int exit_code = 0;  // as the command's; a bad plan or story is 2, and throws nothing
  size_t findings = 0;
  std::string report{};  // what the command prints
  std::string json{};    // what it prints with --json; empty after exit code 2

  bool passed() const { return exit_code == 0; }
};

// `ordeal fuzz PLAN`
Summary fuzz(const std::string& plan, const Options& options = {});

// `ordeal replay STORY`, for a file or a folder. It reads `vars`, `attempts` and `jobs`.
Summary replay(const std::string& story, const Options& options = {});

namespace detail {

// The CMake target defines ORDEAL_RESOURCES as the folder of the adapters and the shim, lib/ordeal.
bool use_resources(const char* folder) noexcept;
#ifdef ORDEAL_RESOURCES
inline const bool has_resources = use_resources(ORDEAL_RESOURCES);
#endif

}  // namespace detail
}  // namespace ordeal
