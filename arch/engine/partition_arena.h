// Host memory for the small things that a partition uses all the time. Between two of its runs the other partitions
// push them out of the host's cache, so they are fetched again while the partition before it runs.
#pragma once

#include <algorithm>
#include <bit>
#include <boost/container/small_vector.hpp>
#include <memory>
#include <utility>

#include "arch/engine/arena.h"
#include "isa/base/lanes.h"

namespace warpline::arch {

class PartitionArena final : public std::pmr::memory_resource {
 public:
  using Region = std::span<const std::byte>;

  // A short run has time to warm only part of the next partition's arena. Blocks of this size are among the first.
  static constexpr size_t kOwnRegionBytes = 2048;

  // Fetches a little at each step, so that the host has other work meanwhile.
  class Warmer {
   public:
    Warmer() = default;
    // `owner` holds the arena, so it comes first.
    Warmer(Region owner, const PartitionArena& source) : source_(&source) { enter(owner); }

    void step() {
      if (next_ >= end_) return go_on();
      host_prefetch(std::bit_cast<const void*>(next_), kBurstBytes);
      next_ += kBurstBytes;
    }

   private:
    // Many lines at once stall the host.
    static constexpr size_t kBurstBytes = 384;

    void enter(Region region) {
      next_ = reinterpret_cast<std::uintptr_t>(region.data());
      end_ = next_ + region.size();
    }
    void go_on() {
      if (source_ && entered_ < source_->regions_.size()) enter(source_->regions_[entered_++]);
    }

    std::uintptr_t next_ = 0, end_ = 0;
    const PartitionArena* source_ = nullptr;
    size_t entered_ = 0;
  };

  explicit PartitionArena(Arena& arena) : arena_(arena) {}

  // Something that lies elsewhere is warmed too.
  void warm_too(const void* start, size_t bytes) {
    regions_.emplace(regions_.begin(), static_cast<const std::byte*>(start), bytes);
    ++open_region_;
  }

 private:
  // The bytes are zero.
  void* do_allocate(size_t bytes, size_t alignment) override {
    constexpr size_t kRegionBytes = 8192;
    if (bytes >= kOwnRegionBytes) {
      std::byte* own = arena_.zeroed<std::byte>(bytes);
      if (bytes < kRegionBytes) {
        warm_too(own, bytes);
      } else {
        regions_.emplace_back(own, bytes);  // a table comes last, as a short run needs little of it
      }
      return own;
    }
    if (!std::align(alignment, bytes, next_, left_)) {
      left_ = kRegionBytes;
      next_ = arena_.zeroed<std::byte>(kRegionBytes);
      regions_.emplace(regions_.begin() + ++open_region_, static_cast<std::byte*>(next_), 0);
    }
    left_ -= bytes;
    regions_[open_region_] = {regions_[open_region_].data(), kRegionBytes - left_};
    return std::exchange(next_, static_cast<std::byte*>(next_) + bytes);
  }
  // What a growing list leaves behind is not used again. If it is a region of its own, it is not warmed again either.
  void do_deallocate(void* start, size_t bytes, size_t) override {
    if (bytes < kOwnRegionBytes) return;
    const auto region = std::ranges::find(regions_, start, &Region::data);
    open_region_ -= region - regions_.begin() <= open_region_;
    regions_.erase(region);
  }
  bool do_is_equal(const memory_resource& other) const noexcept override { return this == &other; }

  Arena& arena_;
  boost::container::small_vector<Region, 32> regions_;
  std::ptrdiff_t open_region_ = -1;  // tables follow it
  void* next_ = nullptr;
  size_t left_ = 0;
};

}  // namespace warpline::arch
