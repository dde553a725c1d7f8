// Host memory for the small things that an island uses all the time. Between two of its runs the other islands push
// them out of the host's cache, so they are fetched again while the island before it runs.
#pragma once

#include <algorithm>
#include <bit>
#include <boost/container/small_vector.hpp>
#include <memory>
#include <utility>

#include "arch/base/arena.h"
#include "isa/base/lanes.h"

namespace warpline::arch {

class Quarters final : public std::pmr::memory_resource {
 public:
  using Room = std::span<const std::byte>;

  // A short run has time to warm only part of the next island's quarters. Blocks of this size are among the first.
  static constexpr size_t kAnnexBytes = 2048;

  // Fetches a little at each step, so that the host has other work meanwhile.
  class Warmer {
   public:
    Warmer() = default;
    // `owner` holds the quarters, so it comes first.
    Warmer(Room owner, const Quarters& quarters) : quarters_(&quarters) { enter(owner); }

    void step() {
      if (next_ >= end_) return go_on();
      prefetch_far(std::bit_cast<const void*>(next_), kBurstBytes);
      next_ += kBurstBytes;
    }

   private:
    // Many lines at once stall the host.
    static constexpr size_t kBurstBytes = 384;

    void enter(Room room) {
      next_ = reinterpret_cast<std::uintptr_t>(room.data());
      end_ = next_ + room.size();
    }
    void go_on() {
      if (quarters_ && entered_ < quarters_->rooms_.size()) enter(quarters_->rooms_[entered_++]);
    }

    std::uintptr_t next_ = 0, end_ = 0;
    const Quarters* quarters_ = nullptr;
    size_t entered_ = 0;
  };

  explicit Quarters(Arena& arena) : arena_(arena) {}

  // Something that lies elsewhere is warmed too.
  void annex(const void* start, size_t bytes) {
    rooms_.emplace(rooms_.begin(), static_cast<const std::byte*>(start), bytes);
    ++open_room_;
  }
  // For an island that is about to run, and that none before it has warmed.
  void warm_now() const {
    for (const Room room : rooms_) prefetch(room.data(), room.size());
  }

 private:
  // The bytes are zero.
  void* do_allocate(size_t bytes, size_t alignment) override {
    constexpr size_t kRoomBytes = 8192;
    if (bytes >= kAnnexBytes) {
      std::byte* own = arena_.zeroed<std::byte>(bytes);
      if (bytes < kRoomBytes) {
        annex(own, bytes);
      } else {
        rooms_.emplace_back(own, bytes);  // a table comes last, as a short run needs little of it
      }
      return own;
    }
    if (!std::align(alignment, bytes, next_, left_)) {
      left_ = kRoomBytes;
      next_ = arena_.zeroed<std::byte>(kRoomBytes);
      rooms_.emplace(rooms_.begin() + ++open_room_, static_cast<std::byte*>(next_), 0);
    }
    left_ -= bytes;
    rooms_[open_room_] = {rooms_[open_room_].data(), kRoomBytes - left_};
    return std::exchange(next_, static_cast<std::byte*>(next_) + bytes);
  }
  // What a growing list leaves behind is not used again. If it is a room of its own, it is not warmed again either.
  void do_deallocate(void* start, size_t bytes, size_t) override {
    if (bytes < kAnnexBytes) return;
    const auto room = std::ranges::find(rooms_, start, &Room::data);
    open_room_ -= room - rooms_.begin() <= open_room_;
    rooms_.erase(room);
  }
  bool do_is_equal(const memory_resource& other) const noexcept override { return this == &other; }

  Arena& arena_;
  boost::container::small_vector<Room, 32> rooms_;
  std::ptrdiff_t open_room_ = -1;  // tables follow it
  void* next_ = nullptr;
  size_t left_ = 0;
};

}  // namespace warpline::arch
