#include "side/shim_reach.hpp"

#include <elf.h>
#include <fmt/format.h>

#include <cstring>

#include "io/files.hpp"
#include "io/process_table.hpp"

namespace ordeal {
namespace {

template <typename Part>
Part read_elf_part(const std::string& file, size_t offset) {
  Part part{};
  const std::string bytes = read_file(file, sizeof part, offset).value_or("");
  if (bytes.size() >= sizeof part) std::memcpy(&part, bytes.data(), sizeof part);
  return part;
}

bool is_written_in_go(const std::string& file, const Elf64_Ehdr& header) {
  constexpr size_t most_name_bytes = size_t{64} << 10U;
  const auto names = read_elf_part<Elf64_Shdr>(file, header.e_shoff + header.e_shstrndx * sizeof(Elf64_Shdr));
  const std::string text =
      read_file(file, std::min<size_t>(names.sh_size, most_name_bytes), names.sh_offset).value_or("");
  return text.find(".go.buildinfo") != std::string::npos || text.find(".gopclntab") != std::string::npos;
}

bool has_a_loader(const std::string& file, const Elf64_Ehdr& header) {
  for (size_t at = 0; at < header.e_phnum; ++at) {
    if (read_elf_part<Elf64_Phdr>(file, header.e_phoff + at * sizeof(Elf64_Phdr)).p_type == PT_INTERP) return true;
  }
  return false;
}

std::string program_name(const std::string& file) {
  std::error_code ignored;
  return fs::weakly_canonical(file, ignored).filename();
}

}  // namespace

std::string obstacle_in_program(const std::string& file) {
  const auto header = read_elf_part<Elf64_Ehdr>(file, 0);
  if (std::memcmp(header.e_ident, ELFMAG, SELFMAG) != 0) return {};
  if (header.e_ident[EI_CLASS] != ELFCLASS64) return fmt::format("`{}` is a 32-bit program", program_name(file));
  if (is_written_in_go(file, header)) return fmt::format("`{}` is a Go program", program_name(file));
  return has_a_loader(file, header) ? "" : fmt::format("`{}` is statically linked", program_name(file));
}

std::string obstacle_in_process(pid_t process) {
  constexpr size_t most_map_bytes = size_t{16} << 20U;
  const std::string file = fmt::format("/proc/{}/exe", process);
  if (std::string obstacle = obstacle_in_program(file); !obstacle.empty()) return obstacle;
  const auto maps = read_file(fmt::format("/proc/{}/maps", process), most_map_bytes);
  if (!maps && (errno == EACCES || errno == EPERM)) {
    // It has become another user. A worker that was merely forked has whatever its parent has.
    const auto status = status_of(process);
    if (!status || status->is_exiting) return {};
    if (status->is_plain_fork) return obstacle_in_process(status->parent);
    return "it runs as another user, so there is no telling whether it has loaded the library in LD_PRELOAD";
  }
  // There is nothing to read of one that has ended.
  if (!maps || maps->empty() || maps->find(shim_page_name) != std::string::npos) return {};
  return fmt::format("`{}` has not loaded the library in LD_PRELOAD", program_name(file));
}

}  // namespace ordeal
