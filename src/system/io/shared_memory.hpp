#pragma once

#include "io/files.hpp"

namespace ordeal {

// PostgreSQL keeps a System V memory segment for each data folder, and only a clean stop removes it. A machine has a
// few thousand. This marks the segment of the server in that folder, if there is one, to go with its last user.
void release_postgres_segment(const fs::path& data_folder) noexcept;

}  // namespace ordeal
