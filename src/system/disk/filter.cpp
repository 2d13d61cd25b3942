#include "disk/filter.hpp"

#include <fcntl.h>
#include <linux/fs.h>
#include <seccomp.h>
#include <sys/mman.h>

#include <memory>
#include <system_error>
#include <thread>

#include "core/diagnostic.hpp"
#include "io/call_trap.hpp"

namespace ordeal {
namespace {

// Gives an errno, or 0.
int write_disk_filter(int file) {
  const std::unique_ptr<void, void (*)(void*)> rules(seccomp_init(SCMP_ACT_ALLOW), seccomp_release);
  if (!rules) return ENOMEM;
  // A program of another architecture is stopped too, so that it is known to be beyond us.
  int result = seccomp_attr_set(rules.get(), SCMP_FLTATR_ACT_BADARCH, SCMP_ACT_NOTIFY);
  const auto add = [&](uint32_t action, int call, std::initializer_list<scmp_arg_cmp> only = {}) {
    // A negative number is a call that this architecture lacks.
    if (result == 0 && call >= 0)
      result = seccomp_rule_add_array(rules.get(), action, call, static_cast<unsigned>(only.size()), only.begin());
  };
  const auto has = [](unsigned argument, uint64_t bits) {
    return scmp_arg_cmp{argument, SCMP_CMP_MASKED_EQ, bits, bits};
  };

  for (const int call :
       {SCMP_SYS(write),     SCMP_SYS(writev), SCMP_SYS(pwrite64),        SCMP_SYS(pwritev),   SCMP_SYS(pwritev2),
        SCMP_SYS(sendfile),  SCMP_SYS(splice), SCMP_SYS(copy_file_range), SCMP_SYS(fallocate), SCMP_SYS(truncate),
        SCMP_SYS(ftruncate), SCMP_SYS(creat),  SCMP_SYS(openat2),         SCMP_SYS(fsync),     SCMP_SYS(fdatasync),
        SCMP_SYS(sync),      SCMP_SYS(syncfs), SCMP_SYS(rename),          SCMP_SYS(renameat),  SCMP_SYS(renameat2)}) {
    add(SCMP_ACT_NOTIFY, call);
  }
  add(SCMP_ACT_NOTIFY, SCMP_SYS(open), {has(1, O_TRUNC)});
  add(SCMP_ACT_NOTIFY, SCMP_SYS(openat), {has(2, O_TRUNC)});
  add(SCMP_ACT_NOTIFY, SCMP_SYS(mmap), {has(3, MAP_SHARED)});
  add(SCMP_ACT_NOTIFY, SCMP_SYS(mprotect), {has(2, PROT_WRITE)});
  add(SCMP_ACT_NOTIFY, SCMP_SYS(msync), {has(2, MS_SYNC)});

  // These write with no call to stop. Programs know kernels and file systems without them, and fall back.
  for (const int call : {SCMP_SYS(io_uring_setup), SCMP_SYS(io_setup)}) add(SCMP_ACT_ERRNO(ENOSYS), call);
  for (const uint64_t request : {uint64_t{FICLONE}, uint64_t{FICLONERANGE}})
    add(SCMP_ACT_ERRNO(EOPNOTSUPP), SCMP_SYS(ioctl), {{1, SCMP_CMP_MASKED_EQ, UINT32_MAX, request}});
  // libseccomp 2.5 cannot load it with the flags that enter_filter wants.
  return -(result != 0 ? result : seccomp_export_bpf(rules.get(), file));
}

struct TriedFilter {
  Descriptor file{memfd_create("ordeal-disk-filter", MFD_CLOEXEC)};
  std::string problem;

  TriedFilter() {
    constexpr unsigned level_of_linux_5_7 = 6;
    const std::string need = "disk faults need seccomp user notification";
    if (seccomp_api_get() < level_of_linux_5_7) {
      problem = need + " (Linux 5.7), which this kernel or container does not offer";
      return;
    }
    int error = file ? write_disk_filter(file.get()) : errno;
    // A filter binds one thread for good, so a thread is spent on trying it.
    if (error == 0) std::thread([&] { error = enter_filter(file.get()) ? 0 : errno; }).join();
    if (error != 0)
      problem = need + ", which this kernel or container refuses: " + std::generic_category().message(error);
  }
};

const TriedFilter& tried_filter() {
  static const TriedFilter filter;
  return filter;
}

}  // namespace

int disk_filter() {
  if (!why_no_disk_faults().empty()) throw MachineryError(why_no_disk_faults());
  return tried_filter().file.get();
}

const std::string& why_no_disk_faults() { return tried_filter().problem; }

}  // namespace ordeal
