#include "arch/base/arena.h"

#include <sys/mman.h>

#include <memory>
#include <utility>

namespace warpline::arch {

Arena::~Arena() {
  for (const Heap* heap : {&dense_, &sparse_}) {
    for (const std::span<std::byte> region : heap->regions) munmap(region.data(), region.size());
  }
}

void Arena::use_huge_pages() {
  if (std::exchange(dense_.is_huge, true)) return;
  for (const std::span<std::byte> region : dense_.regions) madvise(region.data(), region.size(), MADV_HUGEPAGE);
}

void* Arena::take(Heap& heap, size_t bytes, size_t alignment) {
  constexpr size_t kRegionBytes = 128 << 20;
  const std::scoped_lock lock(mutex_);
  if (!std::align(alignment, bytes, heap.next, heap.left)) {
    const size_t size = std::max(kRegionBytes, bytes);
    void* start = mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (start == MAP_FAILED) throw std::bad_alloc();
    heap.regions.emplace_back(static_cast<std::byte*>(start), size);
    madvise(start, size, heap.is_huge ? MADV_HUGEPAGE : MADV_NOHUGEPAGE);
    heap.next = start;
    heap.left = size;
  }
  heap.left -= bytes;
  return std::exchange(heap.next, static_cast<std::byte*>(heap.next) + bytes);
}

}  // namespace warpline::arch
