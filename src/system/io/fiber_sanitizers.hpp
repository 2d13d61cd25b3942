#pragma once

#include <cstddef>

// g++ and clang announce a sanitizer in different ways.
#if defined(__has_feature)
#if __has_feature(address_sanitizer)
#define ORDEAL_ADDRESS_SANITIZER
#elif __has_feature(thread_sanitizer)
#define ORDEAL_THREAD_SANITIZER
#endif
#elif defined(__SANITIZE_ADDRESS__)
#define ORDEAL_ADDRESS_SANITIZER
#elif defined(__SANITIZE_THREAD__)
#define ORDEAL_THREAD_SANITIZER
#endif

#if defined(ORDEAL_ADDRESS_SANITIZER)
#include <sanitizer/asan_interface.h>
#elif defined(ORDEAL_THREAD_SANITIZER)
#include <sanitizer/tsan_interface.h>
#endif

namespace ordeal {

// Tells the sanitizers of every switch to and from one fiber's stack. In a plain build it does nothing.
class FiberSanitizers {
 public:
#if defined(ORDEAL_ADDRESS_SANITIZER)
  void entering(void* top, size_t size) {
    bottom_ = static_cast<char*>(top) - size;
    size_ = size;
    __sanitizer_start_switch_fiber(&outer_state_, bottom_, size);
  }
  void entered() { __sanitizer_finish_switch_fiber(own_state_, &outer_bottom_, &outer_size_); }
  void leaving(bool for_good) {
    __sanitizer_start_switch_fiber(for_good ? nullptr : &own_state_, outer_bottom_, outer_size_);
  }
  void returned(bool for_good) {
    __sanitizer_finish_switch_fiber(outer_state_, nullptr, nullptr);
    if (for_good) __asan_unpoison_memory_region(bottom_, size_);
  }

 private:
  void* bottom_ = nullptr;
  size_t size_ = 0;
  void* own_state_ = nullptr;
  void* outer_state_ = nullptr;
  const void* outer_bottom_ = nullptr;
  size_t outer_size_ = 0;
#elif defined(ORDEAL_THREAD_SANITIZER)
  // Both switches are announced from outside the fiber, so that calls and returns pair up on each shadow stack.
  __attribute__((always_inline)) void entering(void* /*top*/, size_t /*size*/) {
    if (own_ == nullptr) own_ = __tsan_create_fiber(0);
    outer_ = __tsan_get_current_fiber();
    __tsan_switch_to_fiber(own_, 0);
  }
  void entered() {}
  void leaving(bool /*for_good*/) {}
  __attribute__((always_inline)) void returned(bool for_good) {
    __tsan_switch_to_fiber(outer_, 0);
    if (for_good) __tsan_destroy_fiber(own_);
  }

 private:
  void* own_ = nullptr;
  void* outer_ = nullptr;
#else
  void entering(void* /*top*/, size_t /*size*/) {}
  void entered() {}
  void leaving(bool /*for_good*/) {}
  void returned(bool /*for_good*/) {}
#endif
};

}  // namespace ordeal
