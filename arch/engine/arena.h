// Host memory for the model's bulk: lines, tags, registers and packets. It is all freed together, with the GPU.
#pragma once

#include <memory_resource>
#include <mutex>
#include <span>
#include <vector>

#include "arch/engine/host_prefetch.h"

namespace warpline::arch {

class Arena : public std::pmr::memory_resource {
 public:
  Arena() = default;
  Arena(const Arena&) = delete;
  ~Arena() override;

  // Objects whose bytes are all zero.
  template <class Object>
  Object* zeroed(size_t count) {
    return static_cast<Object*>(do_allocate(count * sizeof(Object), kHostLineBytes));  // NOLINT(*-sizeof-expression)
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
