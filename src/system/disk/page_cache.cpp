#include "disk/page_cache.hpp"

#include <algorithm>

#include "core/diagnostic.hpp"

namespace ordeal {

void PageCache::note(FileCall call) {
  const Inode inode(call.status.st_dev, call.status.st_ino);
  switch (call.kind) {
    case FileCall::Kind::write:
    case FileCall::Kind::discard:
      if (!call.is_durable) {
        entry_for(call).file.preserve(call.begin, call.end);
      } else if (const auto found = entries_.find(inode); found != entries_.end()) {
        found->second.file.make_durable(call.begin, call.end, static_cast<uint64_t>(call.status.st_size));
      }
      break;
    case FileCall::Kind::map: {
      Entry& entry = entry_for(call);
      entry.is_mapped = true;
      entry.file.preserve(0, end_of_any_file);
      break;
    }
    case FileCall::Kind::sync: sync(inode); break;
    case FileCall::Kind::sync_everything:
      for (auto entry = entries_.begin(); entry != entries_.end();) sync(Inode(entry++->first));
      break;
    case FileCall::Kind::rename:
    case FileCall::Kind::map_to_read: break;
  }
}

PageCache::Entry& PageCache::entry_for(FileCall& call) {
  const Inode inode(call.status.st_dev, call.status.st_ino);
  if (const auto found = entries_.find(inode); found != entries_.end()) return found->second;
  // Each entry holds a descriptor, and a service may go through any number of temporary files.
  constexpr size_t sweep_every = 64;
  if (++entries_made_ % sweep_every == 0)
    std::erase_if(entries_, [](const auto& entry) { return entry.second.file.is_deleted(); });
  Entry entry{{std::move(call.file), static_cast<uint64_t>(call.status.st_size)}, entries_made_};
  return entries_.emplace(inode, std::move(entry)).first->second;
}

void PageCache::sync(const Inode& inode) {
  const auto found = entries_.find(inode);
  if (found == entries_.end()) return;
  if (!found->second.is_mapped) {
    entries_.erase(found);
    return;
  }
  found->second.file.start_over();
  found->second.file.preserve(0, end_of_any_file);
}

void PageCache::forget(const fs::path& file) {
  struct stat status{};
  if (lstat(file.c_str(), &status) == 0) entries_.erase({status.st_dev, status.st_ino});
}

void PageCache::lose(const fs::path& folder, const std::function<bool(const std::string&)>& loses) {
  struct Found {
    const UnsyncedFile* file = nullptr;
    std::vector<std::string> names;
    nlink_t links = 0;
  };
  // Only what is in the folder now: a file that has been moved out of it is not ours to change.
  std::map<size_t, Found> in_order;
  for (const fs::path& path : entries_.empty() ? std::vector<fs::path>() : files_matching(folder, "**")) {
    struct stat status{};
    const auto entry =
        lstat(path.c_str(), &status) == 0 ? entries_.find({status.st_dev, status.st_ino}) : entries_.end();
    if (entry == entries_.end()) continue;
    Found& found = in_order[entry->second.order];
    found.file = &entry->second.file;
    found.names.push_back(path.lexically_relative(folder));
    found.links = status.st_nlink;
  }
  for (const auto& [order, found] : in_order) {
    if (std::ranges::none_of(found.names, loses)) continue;
    if (found.links > found.names.size())
      throw MachineryError(found.names.front() + " has a hard link outside the data folder");
    found.file->roll_back();
  }
  entries_.clear();
}

}  // namespace ordeal
