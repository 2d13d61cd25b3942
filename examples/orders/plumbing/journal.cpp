#include "plumbing/journal.h"

#include <fcntl.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <system_error>

namespace orders {

Journal::Journal(const std::string& path) : file_(::open(path.c_str(), O_RDWR | O_CREAT | O_APPEND, 0600)) {
  if (file_.get() < 0) throw std::system_error(errno, std::generic_category(), "cannot open " + path);
}

std::vector<std::string> Journal::recover() {
  std::string text;
  std::array<char, 4096> chunk{};
  while (const ssize_t count = ::read(file_.get(), chunk.data(), chunk.size())) {
    if (count < 0) throw std::system_error(errno, std::generic_category(), "cannot read the journal");
    text.append(chunk.data(), static_cast<size_t>(count));
  }

  std::vector<std::string> lines;
  size_ = 0;
  for (size_t end = text.find('\n'); end != std::string::npos; end = text.find('\n', size_)) {
    lines.push_back(text.substr(size_, end - size_));
    size_ = end + 1;
  }
  if (size_ < text.size() && !cut_to(size_)) {
    throw std::system_error(errno, std::generic_category(), "cannot repair the journal");
  }
  return lines;
}

bool Journal::append(const std::string& line) {
  const std::string bytes = line + '\n';
  const bool written = ::write(file_.get(), bytes.data(), bytes.size()) == static_cast<ssize_t>(bytes.size());
  if (!written || ::fdatasync(file_.get()) != 0) {
    cut_to(size_);
    return false;
  }
  size_ += bytes.size();
  return true;
}

bool Journal::clear() { return cut_to(0) && ::fdatasync(file_.get()) == 0; }

bool Journal::cut_to(size_t size) {
  if (::ftruncate(file_.get(), static_cast<off_t>(size)) != 0) return false;
  size_ = size;
  return true;
}

}  // namespace orders
