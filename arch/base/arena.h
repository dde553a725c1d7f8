// Host memory for the model's bulk: lines, tags, registers and packets. It is all freed together, with the GPU.
#pragma once

#include <memory_resource>
#include <mutex>
#include <span>
#include <vector>

namespace warpline::arch {

class Arena : public std::pmr::memory_resource {
 public:
  Arena() = default;
  Arena(const Arena&) = delete;
  ~Arena() override;

  // Objects whose bytes are all zero. The host provides a page when it is first touched, so `sparse` is for arrays of
  // which most is never used.
  template <class Object>
  Object* zeroed(size_t count) {
    return static_cast<Object*>(take(dense_, count * sizeof(Object), 64));  // NOLINT(*-sizeof-expression)
  }
  template <class Object>
  Object* sparse(size_t count) {
    return static_cast<Object*>(take(sparse_, count * sizeof(Object), 64));
  }
  // A busy GPU visits tens of megabytes in every round: with small pages the host would spend much of its time
  // translating addresses. For a small launch, clearing huge ones would cost more.
  void use_huge_pages();

 private:
  struct Heap {
    std::vector<std::span<std::byte>> regions;
    void* next = nullptr;
    size_t left = 0;
    bool is_huge = false;
  };

  void* take(Heap& heap, size_t bytes, size_t alignment);
  void* do_allocate(size_t bytes, size_t alignment) override { return take(dense_, bytes, alignment); }
  void do_deallocate(void*, size_t, size_t) override {}
  bool do_is_equal(const memory_resource& other) const noexcept override { return this == &other; }

  std::mutex mutex_;
  Heap dense_, sparse_;
};

}  // namespace warpline::arch
