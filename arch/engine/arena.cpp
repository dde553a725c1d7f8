#include "arch/engine/arena.h"

#include <sys/mman.h>

#include <memory>
#include <utility>

namespace warpline::arch {

Arena::~Arena() {
  for (const std::span<std::byte> region : regions_) munmap(region.data(), region.size());
}

void* Arena::do_allocate(size_t bytes, size_t alignment) {
  constexpr size_t kRegionBytes = 128 << 20, kHugePageBytes = 2 << 20;
  const std::scoped_lock lock(mutex_);
  if (!std::align(alignment, bytes, next_, left_)) {
    left_ = std::max(kRegionBytes, bytes + kHugePageBytes);
    next_ = mmap(nullptr, left_, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (next_ == MAP_FAILED) {
      left_ = 0;
      throw std::bad_alloc();
    }
    regions_.emplace_back(static_cast<std::byte*>(next_), left_);
    // A busy GPU visits tens of megabytes in every round: with small pages the host would spend much of its time
    // translating addresses.
    madvise(next_, left_, MADV_HUGEPAGE);
    std::align(kHugePageBytes, bytes, next_, left_);
  }
  left_ -= bytes;
  return std::exchange(next_, static_cast<std::byte*>(next_) + bytes);
}

}  // namespace warpline::arch
