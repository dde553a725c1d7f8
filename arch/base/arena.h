// Host memory for the model's bulk: lines, tags, registers and packets. It is all freed together, with the GPU.
#pragma once

#include <memory_resource>
#include <mutex>
#include <span>
#include <vector>

namespace warpline::arch {

// GCC takes a function that only prefetches for one without effects, and may drop the calls to it.
inline void keep_caller() { asm volatile(""); }

inline void prefetch(const void* start, size_t bytes = 1) {
  for (size_t offset = 0; offset < bytes; offset += 64) __builtin_prefetch(static_cast<const char*>(start) + offset);
  keep_caller();
}

// AMD's Zen 5 ignores most hints to fetch into its second level only.
inline bool fetches_to_second_level() {
#ifdef __x86_64__
  return __builtin_cpu_is("intel");
#else
  return true;
#endif
}

// If the host can, only as far as its second level, which can wait for more lines at once.
inline void prefetch_far(const void* start, size_t bytes = 1) {
  if (!fetches_to_second_level()) return prefetch(start, bytes);
  for (size_t offset = 0; offset < bytes; offset += 64)
    __builtin_prefetch(static_cast<const char*>(start) + offset, 0, 2);
  keep_caller();
}

class Arena : public std::pmr::memory_resource {
 public:
  Arena() = default;
  Arena(const Arena&) = delete;
  ~Arena() override;

  // Objects whose bytes are all zero.
  template <class Object>
  Object* zeroed(size_t count) {
    return static_cast<Object*>(do_allocate(count * sizeof(Object), 64));  // NOLINT(*-sizeof-expression)
  }

 private:
  void* do_allocate(size_t bytes, size_t alignment) override;
  void do_deallocate(void*, size_t, size_t) override {}
  bool do_is_equal(const memory_resource& other) const noexcept override { return this == &other; }

  std::mutex mutex_;
  std::vector<std::span<std::byte>> regions_;
  void* next_ = nullptr;
  size_t left_ = 0;
};

}  // namespace warpline::arch
