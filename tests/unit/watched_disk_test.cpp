#include <fcntl.h>
#include <gtest/gtest.h>
#include <sys/mman.h>

#include <random>

#include "disk/caller.hpp"
#include "disk/unsynced_file.hpp"
#include "fakes.hpp"
#include "io/files.hpp"

namespace ordeal::test {
namespace {

// Against the plain model: a whole copy of the file as it was synced.
TEST(UnsyncedFile, RollsBackAnyMixOfWritesTruncationsAndSyncs) {
  for (unsigned seed = 0; seed < 500; ++seed) {
    std::mt19937 random(seed);
    const Descriptor file(memfd_create("file", MFD_CLOEXEC));
    const auto content = [&] { return *read_file(proc_link_of(file), 1000); };
    UnsyncedFile unsynced(Descriptor(dup(file.get())), 0);
    std::string synced;
    for (char letter = 'a'; letter <= 'z'; ++letter) {
      const size_t begin = random() % 40;
      const std::string bytes(1 + random() % 12, letter);
      const size_t end = begin + bytes.size();
      const auto action = random() % 10;
      if (action == 0) {
        unsynced.start_over();
        synced = content();
      } else if (action == 1) {
        unsynced.preserve(begin, UINT64_MAX);
        ASSERT_EQ(ftruncate(file.get(), static_cast<off_t>(begin)), 0);
      } else {
        const size_t size = content().size();
        // A durable write past the synced end also keeps whatever lies between, which this model does not tell.
        if (action == 2 && begin <= std::min(synced.size(), size)) {
          unsynced.make_durable(begin, end, size);
          synced.resize(std::max(std::min(synced.size(), size), end));
          synced.replace(begin, bytes.size(), bytes);
        } else {
          unsynced.preserve(begin, end);
        }
        ASSERT_EQ(pwrite(file.get(), bytes.data(), bytes.size(), static_cast<off_t>(begin)), std::ssize(bytes));
      }
    }
    unsynced.roll_back();
    ASSERT_EQ(content(), synced) << "seed " << seed;
  }
}

TEST(DiskFaults, AStoryIsWatchedOnlyIfItHasOne) {
  const auto plan = bank_plan(R"({"faults": {"full": {"kind": "disk_full"}, "cut": {"kind": "crash_during"}}})");
  const Knowledge knowledge;
  size_t watched = 0;
  for (uint64_t seed = 0; seed < 100; ++seed) {
    FakeStage stage;
    const Events events = generate_story(*plan, stage, seed).story.events;
    const bool watches = Generator(*plan, {}, knowledge, seed).needs().watched_disks;
    EXPECT_EQ(needs_of(*plan, events).watched_disks, watches) << "seed " << seed;
    watched += watches ? 1 : 0;
    for (size_t at = 0; at < events.size(); ++at) {
      if (events[at].kind != Event::Kind::fault || events[at].name != "cut") continue;
      EXPECT_TRUE(events.at(at + 1).is_operation()) << "seed " << seed;
    }
  }
  EXPECT_GT(watched, 20U);
  EXPECT_LT(watched, 70U);
}

}  // namespace
}  // namespace ordeal::test
