#include "os/descriptor.hpp"

#include <fcntl.h>

#include <array>
#include <system_error>

#include "core/diagnostic.hpp"

namespace ordeal {

void throw_system_error(const std::string& doing) {
  throw MachineryError("cannot " + doing + ": " + std::generic_category().message(errno));
}

bool is_lack_of_resources(int error) {
  return error == EMFILE || error == ENFILE || error == ENOMEM || error == ENOBUFS;
}

void throw_if_lack_of_resources(int error, const std::string& doing) {
  if (!is_lack_of_resources(error)) return;
  errno = error;
  throw_system_error(doing);
}

Descriptor checked(int result, const char* doing) {
  if (result < 0) throw_system_error(doing);
  return Descriptor(result);
}

Pipe Pipe::open() {
  std::array<int, 2> ends{};
  if (pipe2(ends.data(), O_CLOEXEC) != 0) throw_system_error("open a pipe");
  return {Descriptor(ends[0]), Descriptor(ends[1])};
}

}  // namespace ordeal
