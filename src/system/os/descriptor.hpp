#pragma once

#include <unistd.h>

#include <string>
#include <utility>

namespace ordeal {

// Owns a file descriptor.
class Descriptor {
 public:
  Descriptor() = default;
  explicit Descriptor(int number) : number_(number) {}
  Descriptor(Descriptor&& other) noexcept : number_(other.release()) {}
  Descriptor& operator=(Descriptor&& other) noexcept {
    std::swap(number_, other.number_);
    return *this;
  }
  ~Descriptor() {
    if (number_ >= 0) ::close(number_);
  }

  explicit operator bool() const { return number_ >= 0; }
  int get() const { return number_; }
  int release() { return std::exchange(number_, -1); }

 private:
  int number_ = -1;
};

// Throws MachineryError: "cannot DOING: " and what errno says.
[[noreturn]] void throw_system_error(const std::string& doing);
// Whether a call failed for want of descriptors or memory. That is ordeal's trouble, and must not be taken for a file
// that is missing or a port that is closed.
bool is_lack_of_resources(int error);
// Throws MachineryError if so.
void throw_if_lack_of_resources(int error, const std::string& doing);

// `result` is a descriptor from a system call, or its failure.
Descriptor checked(int result, const char* doing);

struct Pipe {
  Descriptor read_end;
  Descriptor write_end;

  static Pipe open();
};

}  // namespace ordeal
