#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "os/descriptor.hpp"

namespace ordeal {

namespace fs = std::filesystem;

// At most `limit` + 1 bytes, from `offset`, so that the caller can tell a file that is too large.
// Empty, with errno set, if it cannot be read. Throws MachineryError if that is for want of descriptors.
std::optional<std::string> read_file(const fs::path& path, size_t limit, size_t offset = 0);

// These throw MachineryError.
// In place, never through a symlink. Folders on the way are made.
void write_file(const fs::path& path, std::string_view content);
// The file is whole and on disk, or it is as it was.
void write_file_atomically(const fs::path& path, std::string_view content);
void make_folder(const fs::path& path);

// Removes a folder whatever its modes are. It follows no symlink.
void remove_tree(const fs::path& path);

// `name` is a relative path.
bool glob_matches(const std::string& glob, const std::string& name);
// The regular files under `root` that a glob matches, reached through no symlink that leads out of it.
std::vector<fs::path> files_matching(const fs::path& root, const std::string& glob);
bool is_inside(const fs::path& root, const fs::path& path);

// An exclusive lock that dies with its holder. Empty if another process has it.
Descriptor try_lock(const fs::path& path);

// Where the adapters and the other files that services load are, wherever this program is installed.
fs::path resource_folder();

}  // namespace ordeal
